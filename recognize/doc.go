// Package recognize puts names to cropped faces.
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
// This is for cropped faces and modest galleries. It does not find faces in a scene, and it is not a
// security control: a photograph of a person passes for the person.
//
// Errors are those of packages [github.com/facekern/facekern/kernels] and [imageset], and a
// context's own.
package recognize
