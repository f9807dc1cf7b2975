package cart

func Total(s *Store, id string) (int, error) {
	items, err := s.Load(id)
	if err != nil {
		return 0, err
	}
	total := 0
	for _, item := range items {
		total += item.Cents * item.Count
	}
	return total, nil
}
