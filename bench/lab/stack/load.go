//go:build linux

package stack

import (
	"context"
	"math"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"
)

// Load is the shop's customers, who arrive at random and wait up to five seconds.
type Load struct {
	percent atomic.Int64
	// Reports is cleared to end the trickle of requests for the reports service.
	Reports atomic.Bool
}

// Scale sets the load to a percentage of the usual.
func (l *Load) Scale(percent int) { l.percent.Store(int64(percent)) }

func startLoad(ctx context.Context, p Plan) *Load {
	l, random := &Load{}, rand.New(rand.NewPCG(p.Seed, 2))
	l.Scale(100)
	l.Reports.Store(true)
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 8}}
	go func() {
		for began := time.Now(); ctx.Err() == nil; {
			drift := 1 + 0.12*math.Sin(time.Since(began).Seconds()/70)
			time.Sleep(time.Duration(random.ExpFloat64() / (p.Rate * drift * float64(l.percent.Load()) / 100) * float64(time.Second)))
			url := "http://" + p.Endpoint("proxy") + "/browse"
			if draw := random.IntN(100); draw < 30 {
				url = "http://" + p.Endpoint("proxy") + "/buy"
			} else if draw < 38 && l.Reports.Load() {
				url = "http://" + p.Endpoint("reports") + "/daily"
			}
			go func() {
				if response, err := client.Get(url); err == nil {
					response.Body.Close()
				}
			}()
		}
	}()
	return l
}
