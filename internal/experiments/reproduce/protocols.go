package reproduce

import (
	"regexp"
	"strings"

	"github.com/facekern/facekern/recognize/imageset"
)

// protocol is what the papers did with one set, and what they say they found.
type protocol struct {
	name, credit string
	// people and shots are how many people the papers use, and how many images of each.
	people, shots int
	// unwanted, unless nil, reports from a file's name that the papers did not use it.
	unwanted func(file string) bool
	caveat   string

	// frame is paper 1's image size, and is zero for a set that it does not use.
	frame imageset.Frame
	// tables lists paper 1's tables about this set.
	tables string
	// usualShots is the training images per person in figure 3 and table 5.
	usualShots int
	// claims follows the order of pairing.All.
	claims []twoSidedClaim

	reductions reductionClaims
}

// minShots is the training images per person in the first column of tables 1, 3 and 4.
const minShots = 2

// twoSidedClaim is paper 1's figures for one method on one set.
type twoSidedClaim struct {
	top                       []float64 // by training images per person, from minShots on
	squareTop                 float64   // the highest point of figure 3
	trainSeconds, testSeconds float64
}

// reductionClaims is paper 2's figures for one set: pixels and then Gabor, in the order of reducers.
type reductionClaims struct {
	tables            string
	accuracy, seconds [2][]float64
}

func (p *protocol) slug() string { return strings.ToLower(strings.ReplaceAll(p.name, " ", "")) }

var (
	portrait  = imageset.Frame{Rows: 56, Cols: 48, Resampling: imageset.Nearest}
	thumbnail = imageset.Frame{Rows: 32, Cols: 32} // paper 2's
)

var orl = &protocol{
	name: "ORL", credit: "Olivetti Research Laboratory; Samaria and Harter, 1994",
	people: 40, shots: 10, frame: portrait, tables: "2, 3 and 5", usualShots: 6,
	claims: []twoSidedClaim{
		{[]float64{87.50, 86.07, 92.08, 92.50, 97.50, 98.33, 98.75, 97.50}, 97.5, 3.688, 3.000},
		{[]float64{88.44, 90.00, 94.17, 94.50, 98.13, 98.33, 97.50, 97.50}, 98.75, 3.937, 3.109},
		{[]float64{86.25, 90.00, 93.33, 94.00, 99.38, 98.33, 98.75, 97.50}, 99.38, 18.438, 2.875},
		{[]float64{81.25, 88.21, 91.25, 92.00, 98.13, 97.50, 97.50, 97.50}, 97.5, 4.589, 3.484},
		{[]float64{86.25, 90.00, 93.33, 92.50, 99.38, 99.16, 98.75, 100}, 98.75, 6.281, 3.203},
	},
	reductions: reductionClaims{
		tables:   "II and IV",
		accuracy: [2][]float64{{91.4, 60, 87, 98, 95.22, 92.5, 90}, {94, 80, 90, 98.23, 97.11, 96.5, 84.6}},
		seconds:  [2][]float64{{21.3, 17, 22.1, 10.31, 13.8, 15.5, 16.8}, {43, 23.8, 35.3, 12.6, 18, 20.4, 25}},
	},
}

var yale = &protocol{
	name: "Yale", credit: "Belhumeur, Hespanha and Kriegman, 1997",
	caveat: "The paper's crop is not published, and these images are used as they come, so the figures will differ.",
	people: 15, shots: 11, frame: imageset.Frame{Rows: 50, Cols: 50, Resampling: imageset.Nearest}, tables: "2, 4 and 5", usualShots: 6,
	claims: []twoSidedClaim{
		{[]float64{79.26, 83.33, 91.43, 88.89, 88.00, 100, 100, 96.67, 100}, 80, 1.562, 1.062},
		{[]float64{78.52, 83.33, 87.62, 91.11, 93.33, 98.33, 100, 96.67, 93.33}, 77.5, 1.641, 1.000},
		{[]float64{79.26, 87.50, 87.62, 87.78, 89.33, 95.00, 97.78, 96.67, 100}, 80, 18.50, 1.094},
		{[]float64{77.04, 87.50, 87.62, 90.00, 93.33, 88.33, 91.11, 86.67, 93.33}, 74.17, 1.625, 0.938},
		{[]float64{82.22, 90.83, 87.62, 92.22, 94.67, 88.33, 100, 93.33, 93.33}, 89.17, 2.297, 1.031},
	},
}

var yaleB = &protocol{
	name: "Yale B", credit: "Georghiades, Belhumeur and Kriegman, 2001; cropped by Lee, Ho and Kriegman, 2005",
	caveat:   "Ambient frames are not faces, and are left out.",
	unwanted: func(file string) bool { return strings.Contains(strings.ToLower(file), "_ambient") },
	people:   5, shots: 64, frame: portrait,
}

// feretPose finds the code in a grey name, 00001fa010_930831, or a colour one, 00001_930831_fa_a.
var feretPose = regexp.MustCompile(`^\d{5}(?:_\d{6}_)?([a-z]{2})`)

var feret = &protocol{
	name: "FERET", credit: "the FERET programme of the US Department of Defense",
	caveat: "Only frontal poses (fa, fb, ba, bj, bk) are used, as they come. The paper publishes neither its people nor its crop, so the figures will differ.",
	unwanted: func(file string) bool {
		pose := feretPose.FindStringSubmatch(file)
		return pose != nil && !strings.Contains("fa fb ba bj bk", pose[1])
	},
	people: 72, shots: 6, frame: portrait, tables: "1, 2 and 5", usualShots: 2,
	claims: []twoSidedClaim{
		{[]float64{53.13, 79.17, 90.28, 97.22}, 49.65, 2.313, 5.453},
		{[]float64{79.51, 89.81, 94.44, 95.83}, 73.26, 1.906, 4.734},
		{[]float64{54.17, 81.94, 92.36, 95.83}, 55.78, 8.219, 3.141},
		{[]float64{80.93, 82.13, 97.22, 98.61}, 77.78, 1.781, 3.500},
		{[]float64{81.60, 94.44, 96.53, 97.22}, 78.13, 4.609, 3.656},
	},
}

var essex = &protocol{
	name: "Essex", credit: "University of Essex",
	caveat: "The paper calls this set Allfaces, and does not say which people it took.",
	people: 40, shots: 20,
	reductions: reductionClaims{
		tables:   "I and III",
		accuracy: [2][]float64{{89.4, 66.4, 73.2, 96, 93, 90.8, 85}, {88.7, 77.14, 83.1, 96.44, 94, 91.8, 80.67}},
		seconds:  [2][]float64{{30, 22, 32.3, 16.11, 18.13, 21.2, 22.43}, {80, 44.2, 62.3, 22.11, 30, 34.2, 32.43}},
	},
}
