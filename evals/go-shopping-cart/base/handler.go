package cart

import (
	"fmt"
	"log"
	"net/http"
)

func TotalHandler(s *Store) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		total, err := Total(s, r.URL.Query().Get("id"))
		switch err {
		case nil:
			fmt.Fprintln(w, total)
		case ErrNoCart:
			http.NotFound(w, r)
		default:
			log.Print(err)
			http.Error(w, "try again later", http.StatusInternalServerError)
		}
	}
}
