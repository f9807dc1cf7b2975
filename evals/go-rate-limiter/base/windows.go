package limiter

import "time"

type window struct {
	start time.Time
	used  int
}

func (l *Limiter) windowOf(client string, now time.Time) *window {
	w := l.windows[client]
	if w == nil || now.Sub(w.start) >= time.Minute {
		w = &window{start: now}
		l.windows[client] = w
	}
	return w
}
