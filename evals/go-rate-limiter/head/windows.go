package limiter

import "time"

type window struct {
	start time.Time
	used  int
}

func (l *Limiter) windowOf(client string, now time.Time) *window {
	if now.Sub(l.swept) >= time.Minute {
		l.sweep(now)
	}
	w := l.windows[client]
	if w == nil || now.Sub(w.start) >= time.Minute {
		w = &window{start: now}
		l.windows[client] = w
	}
	return w
}

func (l *Limiter) sweep(now time.Time) {
	for client, w := range l.windows {
		if now.Sub(w.start) >= time.Minute {
			delete(l.windows, client)
		}
	}
	l.swept = now
}
