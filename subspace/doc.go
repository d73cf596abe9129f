// Package subspace learns linear maps that reduce the dimension of vectors and images.
//
// A method is a struct of settings, whose zero values are good defaults. Its Fit returns a model that
// never changes and is safe for concurrent use:
//
//	model, err := subspace.LDA{}.Fit(features, labels)
//	scores, err := model.Transform(features)
//
// On vectors, [PCA] (Eigenfaces), [LDA], [Fisherfaces], [LPP], [Laplacianfaces] and [ICA] give a [Linear].
// [WCCN] keeps every dimension, and gives a [Whitening].
// On images, [TwoSided] pairs [PCA2D], [LDA2D] and [LPP2D] to give a [Bilinear]; (2D)²LDALPP is LDA2D on
// the left and LPP2D on the right. A [Chain] runs one method after another, and the
// [Pipeline] that it fits is stored whole.
//
// Samples are rows: a fit takes N samples of d values, in c classes. S_t, S_w and S_b are their total,
// within-class and between-class scatter matrices.
//
// [Fit] runs any method under a context. A method of your own is a [MethodFunc], and a criterion for one side
// of images is a [CriterionFunc].
//
// Data that does not fit in memory goes through [TwoSided.FitBatches], or through a [kernels.Scatter]
// and the FitScatter methods. The largest entry of every direction is positive.
//
// # Errors
//
// Errors and conventions are those of package [kernels]. Any Fit may return ErrEmpty, ErrNotFinite,
// ErrShape, ErrSetting, ErrTooLarge, and ErrComponents when the data has fewer directions than were
// asked for, or none. Methods that learn from labels may also return ErrClasses.
package subspace
