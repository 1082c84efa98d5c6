package engine

import (
	"fmt"
	"strings"

	"gospark/engine/host"
	"gospark/engine/internal/rdd"
	"gospark/render"
)

// Explain prints the lineage, as ToDebugString gives it, and each func's tier. A notebook also gets its stages as a picture.
func (r UntypedRDD) Explain() {
	text := r.ToDebugString()
	if tiers := r.driver("Explain").Tiers(r.node()); tiers != nil {
		text += "\n" + strings.TrimSuffix(render.Closures(tiers), "\n")
	}
	r.Context().session.showPlan(text, r.picture())
}

// MIMEBundle names the RDD, and in a notebook draws its lineage. It runs no job.
func (r UntypedRDD) MIMEBundle() host.Bundle {
	bundle := host.Bundle{"text/plain": r.String()}
	// An RDD over files that are not there yet is no mistake, and only has no picture.
	_ = Try(func() {
		if picture := r.picture(); picture != "" {
			bundle["image/svg+xml"] = picture
		}
	})
	return bundle
}

// picture is empty if no notebook is watching, or if the lineage is too long.
func (r UntypedRDD) picture() string {
	if session := r.Context().session; !session.screen().Pictures || session.IsRemote() {
		return ""
	}
	r.GetNumPartitions()
	artist := lineageArtist{drawn: map[*rdd.RDD]bool{}}
	last := artist.stage(r.node())
	if artist.steps > render.MaxSteps {
		return ""
	}
	return render.Diagram("The RDD's lineage", last)
}

// lineageArtist turns RDDs into the steps of a diagram.
type lineageArtist struct {
	drawn         map[*rdd.RDD]bool
	steps, stages int
}

// stage draws the stage that ends in n, and numbers it after those that feed it.
func (a *lineageArtist) stage(n *rdd.RDD) *render.Step {
	frame := &render.Frame{Remark: render.Counted(int64(n.KnownPartitions()), "task")}
	step := a.step(n, frame)
	frame.Label = fmt.Sprint("Stage ", a.stages)
	a.stages++
	return step
}

func (a *lineageArtist) step(n *rdd.RDD, stage *render.Frame) *render.Step {
	step := &render.Step{Title: fmt.Sprintf("%s[%d]", n.Class, n.ID), Detail: n.Call.String() + " " + n.Name(), Stage: stage}
	if a.steps++; a.drawn[n] || a.steps > render.MaxSteps {
		step.Notes = []string{"as drawn elsewhere"}
		return step
	}
	a.drawn[n] = true
	if stored := n.Storage(); stored.Level.Name != "" {
		step.Figures = fmt.Sprintf("%d of %d cached · %s", stored.Partitions, n.KnownPartitions(), render.Bytes(stored.MemoryBytes+stored.DiskBytes))
	}
	for _, dependency := range n.Recipe().Dependencies {
		if dependency.Class != rdd.ShuffleDependency {
			step.Inputs = append(step.Inputs, a.step(dependency.Parent, stage))
			continue
		}
		step.Inputs = append(step.Inputs, &render.Step{
			Title: "Shuffle", Detail: "into " + render.Counted(int64(n.KnownPartitions()), "partition"),
			Exchange: true, Inputs: []*render.Step{a.stage(dependency.Parent)},
		})
	}
	return step
}
