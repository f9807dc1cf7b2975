package artifacts

import (
	"net/http"
	"path/filepath"
)

// Server publishes the results of public builds.
type Server struct {
	Root string
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, kind, id string) {
	switch kind {
	case "latest":
		http.ServeFile(w, r, filepath.Join(s.Root, "latest.tar.gz"))
	case "log":
		path := filepath.Join(s.Root, "logs", id[:2], id+".txt")
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFile(w, r, path)
	default:
		http.NotFound(w, r)
	}
}
