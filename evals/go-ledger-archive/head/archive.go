package ledger

import (
	"encoding/csv"
	"errors"
	"os"
	"strconv"
)

func archive(path string, entries []Entry) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	w := csv.NewWriter(file)
	for _, e := range entries {
		record := []string{e.Account, strconv.FormatInt(e.Cents, 10)}
		if err := w.Write(record); err != nil {
			return err
		}
	}
	w.Flush()
	return file.Sync()
}
