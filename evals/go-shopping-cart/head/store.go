package cart

import (
	"errors"
	"fmt"
)

var (
	ErrNoCart = errors.New("no such cart")
	ErrClosed = errors.New("store is closed")
)

type Item struct{ Cents, Count int }

type Store struct {
	carts map[string][]Item
}

func (s *Store) Load(id string) ([]Item, error) {
	if s.carts == nil {
		return nil, fmt.Errorf("load cart %q: %w", id, ErrClosed)
	}
	items, ok := s.carts[id]
	if !ok {
		return nil, fmt.Errorf("load cart %q: %w", id, ErrNoCart)
	}
	return items, nil
}
