package fakegithub

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// DefaultBranch is that of every repository.
const DefaultBranch = "main"

// gitEnv keeps the user's own git settings out.
var gitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Someone", "GIT_AUTHOR_EMAIL=someone@example.com",
	"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@example.com",
}

// Files are contents by path.
type Files map[string]string

// Repo is a private repository.
type Repo struct {
	// Name is owner/name.
	Name string

	s         *Server
	dir       string
	fork      bool
	writers   map[string]bool
	issues    []*Issue
	runs      []checkRun
	workflows []*workflowRun
	statuses  []object
}

// AddRepo makes a repository with one commit.
func (s *Server) AddRepo(name string, files Files) *Repo {
	r := s.addRepo(name, false)
	r.Commit(DefaultBranch, files)
	return r
}

// Fork copies the repository for someone. The agent cannot push to the copy.
func (r *Repo) Fork(owner string) *Repo {
	fork := r.s.addRepo(owner+"/"+r.short(), true)
	fork.git("fetch", "--quiet", r.dir, "refs/heads/*:refs/heads/*")
	return fork
}

func (s *Server) addRepo(name string, fork bool) *Repo {
	r := &Repo{Name: name, s: s, dir: filepath.Join(s.dir, name+".git"), fork: fork, writers: map[string]bool{}}
	r.git("init", "--quiet", "--bare", "--template=", "--initial-branch="+DefaultBranch, r.dir)
	r.git("config", "receive.hideRefs", "refs/pull")
	s.locked(func() { s.repos[strings.ToLower(name)] = r })
	return r
}

// Commit pushes files to a branch, which starts from the default one if it is new, and returns the commit.
func (r *Repo) Commit(branch string, files Files) (commit string) {
	r.s.act(func() {
		args := []string{"commit-tree", "-m", "Change some files"}
		if parent := cmp.Or(r.Head(branch), r.Head(DefaultBranch)); parent != "" {
			r.git("read-tree", parent)
			args = append(args, "-p", parent)
		}
		r.stage(files)
		commit = r.git(append(args, r.git("write-tree"))...)
		r.git("update-ref", "refs/heads/"+branch, commit)
		r.pushed("someone")
	})
	return commit
}

// stage runs git once for each different content, so that thousands of like files are quick.
func (r *Repo) stage(files Files) {
	blobs := map[string]string{}
	var index strings.Builder
	for name, content := range files {
		if blobs[content] == "" {
			blobs[content] = must(r.try(content, "hash-object", "-w", "--stdin"))
		}
		fmt.Fprintf(&index, "100644 %s\t%s\x00", blobs[content], name)
	}
	must(r.try(index.String(), "update-index", "-z", "--index-info"))
}

// Head returns a branch's latest commit, or nothing if there is no such branch.
func (r *Repo) Head(branch string) string {
	commit, _ := r.try("", "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
	return commit
}

// File returns a file at a branch or commit, less its last line feed, or nothing.
func (r *Repo) File(ref, name string) string {
	content, _ := r.try("", "cat-file", "blob", ref+":"+name)
	return content
}

// Branches lists the branches by name.
func (r *Repo) Branches() []string {
	return strings.Fields(r.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"))
}

// Dir is the bare repository's folder.
func (r *Repo) Dir() string { return r.dir }

func (r *Repo) owner() string { return path.Dir(r.Name) }
func (r *Repo) short() string { return path.Base(r.Name) }
func (r *Repo) url() string   { return r.s.http.URL + "/" + r.Name }

func (r *Repo) contains(ref, ancestor string) bool {
	_, err := r.try("", "merge-base", "--is-ancestor", ancestor, ref)
	return err == nil
}

// pushed brings up to date the open pull requests that come from r.
func (r *Repo) pushed(by string) {
	for _, base := range r.s.repos {
		for _, i := range base.issues {
			if i.from != r || !i.Open {
				continue
			}
			if head := r.Head(i.Branch); head != i.Head && head != "" {
				i.follow()
				i.announce("synchronize", by, object{})
			}
		}
	}
}

func (r *Repo) git(args ...string) string { return must(r.try("", args...)) }

func (r *Repo) try(input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), "git", args...)
	cmd.Env = append([]string{"GIT_DIR=" + r.dir, "PATH=" + os.Getenv("PATH")}, gitEnv...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], &stderr, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// serveGit is git's smart HTTP protocol, for the holder of a token.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	var (
		repo            *Repo
		login           string
		reaches, writes bool
	)
	_, token, _ := r.BasicAuth()
	s.locked(func() {
		repo = s.repoAt(r)
		login, reaches = s.holder(token, repo)
		writes = s.tokens[token].CanPush()
	})
	body, err := io.ReadAll(r.Body) // CGI takes no chunked body
	switch pushing := strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack"); {
	case login == "":
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	case err != nil || !reaches || pushing && (repo.fork || !writes):
		http.Error(w, "Permission denied.", http.StatusForbidden)
		return
	}
	_, service, _ := strings.Cut(r.URL.Path[1:], "/"+r.PathValue("repo"))
	r = r.Clone(r.Context())
	r.URL.Path, r.Body, r.ContentLength, r.TransferEncoding = "/"+repo.Name+".git"+service,
		io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Dir: s.dir,
		Env: append([]string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + login}, gitEnv...),
	}
	// The answer is held back, so that a pull request has moved by the time that a push returns.
	held := httptest.NewRecorder()
	backend.ServeHTTP(held, r)
	if service == "/git-receive-pack" {
		s.echo(func() { repo.pushed(login) })
	}
	maps.Copy(w.Header(), held.Header())
	answer{held.Code, held.Body.Bytes()}.write(w)
}
