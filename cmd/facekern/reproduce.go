package main

import (
	"path/filepath"

	"github.com/facekern/facekern/internal/experiments/reproduce"
)

type reproduceCommand struct {
	Output string `short:"o" required:"" placeholder:"OUT" help:"The folder for the report, plots and CSV files."`
	ORL    string `name:"orl" placeholder:"DIR" help:"The ORL (AT&T) faces."`
	Yale   string `placeholder:"DIR" help:"The Yale faces, cropped or not."`
	YaleB  string `name:"yaleb" placeholder:"DIR" help:"The cropped Yale B faces."`
	FERET  string `name:"feret" placeholder:"DIR" help:"Grey or colour FERET."`
	Essex  string `placeholder:"DIR" help:"The Essex faces."`
}

func (reproduceCommand) Help() string {
	return `Give whichever sets you have. The report names those that are absent.

Example:

	facekern reproduce -o report --orl orl/ --yale yale/ --yaleb yaleb/`
}

func (r reproduceCommand) Run(c *console) error {
	progress, last := c.progress, ""
	if !c.terminal { // a log should show that a minute's work is moving, too
		progress = func(stage string, _, _ int) {
			if stage != last {
				c.notef("%s", stage)
			}
			last = stage
		}
	}
	err := reproduce.Run(c.ctx, reproduce.Sets{ORL: r.ORL, Yale: r.Yale, YaleB: r.YaleB, FERET: r.FERET, Essex: r.Essex}, r.Output, progress)
	if err == nil {
		c.notef("wrote %s", filepath.Join(r.Output, "report.md"))
	}
	return err
}
