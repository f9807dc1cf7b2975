package limiter

import (
	"sync"
	"time"
)

type Limiter struct {
	mu      sync.Mutex
	limit   int
	windows map[string]*window
}

func New(perMinute int) *Limiter {
	return &Limiter{limit: perMinute, windows: map[string]*window{}}
}

// Allow reports whether the client may make another request now.
func (l *Limiter) Allow(client string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := l.windowOf(client, time.Now())
	if w.used >= l.limit {
		return false
	}
	w.used++
	return true
}
