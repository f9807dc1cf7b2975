package ledger

import (
	"errors"
	"fmt"
	"os"
)

func archive(path string, entries []Entry) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	for _, e := range entries {
		if _, err := fmt.Fprintf(file, "%s,%d\n", e.Account, e.Cents); err != nil {
			return err
		}
	}
	return file.Sync()
}
