// Package recognize puts names to faces, in photographs or already cropped.
//
//	faces, err := recognize.Folder("people") // a folder for each person
//	model, err := recognize.Train(ctx, faces, recognize.Options{})
//	image, err := imageset.Open("visitor.jpg")
//	match, err := model.Identify(image)      // match.Name is empty for a stranger
//
// With no options, [Train] uses the recipe that does best on real faces, and sets thresholds from the
// training images so that about 1% of strangers' images get a name. [Model.WithFalseAccept] chooses another
// rate, [Model.Rank] lists the closest people, and [Model.Verify] checks a claimed name.
//
// A [Recipe] chooses any method of the two papers instead, and [Evaluate] measures one. Features from elsewhere,
// such as a neural network's, come in through [Face.Vector] or an [Extractor].
//
// A [Model] never changes: [Model.Enroll] and [Model.Forget] return a new one, and need none of the
// original photographs. [Model.Save], [Load] and [Update] keep it in a file. Images are read a few at a
// time, so only their features are ever held together.
//
// Training sees whether its images are photographs. If so, the model finds each face with package [detect] and aligns
// it. It answers for the largest face, and [Model.RankEach] for them all.
//
// This is for faces that look roughly at the camera, and modest galleries. It is not a
// security control: a photograph of a person passes for the person.
//
// Errors are those of packages [github.com/facekern/facekern/kernels] and [imageset], and a
// context's own.
package recognize
