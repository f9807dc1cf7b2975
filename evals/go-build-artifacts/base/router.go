package artifacts

import (
	"net/http"
	"regexp"
)

var buildID = regexp.MustCompile(`^[0-9a-f]{16}$`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	query := r.URL.Query()
	kind, id := query.Get("kind"), query.Get("build")
	if kind != "latest" && !buildID.MatchString(id) {
		http.Error(w, "bad build id", http.StatusBadRequest)
		return
	}
	s.serve(w, r, kind, id)
}
