package ledger

type Entry struct {
	Account string
	Cents   int64
}

type Ledger struct {
	entries []Entry
}

func (l *Ledger) Post(account string, cents int64) {
	l.entries = append(l.entries, Entry{account, cents})
}

// Rotate moves the entries to a new file at path.
func (l *Ledger) Rotate(path string) error {
	if err := archive(path, l.entries); err != nil {
		return err
	}
	l.entries = nil
	return nil
}
