package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"superagent/internal/extract/doctype"
)

const (
	wasmPage = 64 << 10
	// Compiling PDFium takes seconds, and makes it some 60 times as fast. A PDF this small is done sooner without.
	smallPDF, fewPages = 256 << 10, 3
)

// openedPDF is a file in Chrome's PDF engine, which runs as WebAssembly and sees no other file.
type openedPDF struct {
	pool   pdfium.Pool
	engine pdfium.Pdfium
	file   references.FPDF_DOCUMENT
	pages  int
}

func openPDF(data []byte, way wazero.RuntimeConfig) (p openedPDF, err error) {
	p.pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: way.WithMemoryLimitPages(maxMemory / 3 / wasmPage).
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
	if err == nil {
		p.engine, err = p.pool.GetInstance(maxTime)
	}
	if err != nil {
		return p, fmt.Errorf("its reader did not start: %w", err)
	}
	opened, err := p.engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) {
		return p, noTextError{errors.New("it has a password")}
	} else if err != nil {
		return p, doctype.ErrDamaged
	}
	count, err := p.engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return p, doctype.ErrDamaged
	}
	p.file, p.pages = opened.Document, count.PageCount
	return p, nil
}

func readPDF(data []byte, out io.Writer) (err error) {
	var p openedPDF
	if len(data) <= smallPDF {
		p, err = openPDF(data, wazero.NewRuntimeConfigInterpreter())
	}
	if p.pages > fewPages {
		_ = p.pool.Close()
		p.pool, p.engine = nil, nil
		runtime.GC() // or the compiler's memory comes on top of the interpreter's
	}
	if len(data) > smallPDF || p.pages > fewPages {
		p, err = openPDF(data, wazero.NewRuntimeConfig())
	}
	if err != nil {
		return err
	}
	blank := 0
	for n := range p.pages {
		text, err := p.text(n)
		if err != nil {
			return fmt.Errorf("its page %d is damaged, or too large once it is unpacked", n+1)
		}
		if text == "" {
			blank++
			continue
		}
		fmt.Fprintf(out, "[page %d]\n%s\n\n", n+1, text)
	}
	if blank == p.pages {
		return noTextError{errors.New("it has no text, and may be a scan")}
	}
	if blank > 0 {
		fmt.Fprintf(out, "[pages with no text, which may be scans: %d of %d]", blank, p.pages)
	}
	return nil
}

func (p openedPDF) text(n int) (string, error) {
	// What was typed into a form is no part of a page until that is flattened, and loaded again.
	loaded, err := p.engine.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: p.file, Index: n})
	if err != nil {
		return "", err
	}
	_, _ = p.engine.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: requests.Page{ByReference: &loaded.Page}})
	if _, err := p.engine.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page}); err != nil {
		return "", err
	}
	page, err := p.engine.GetPageText(&requests.GetPageText{
		Page: requests.Page{ByIndex: &requests.PageByIndex{Document: p.file, Index: n}},
	})
	if err != nil {
		return "", err
	}
	// PDFium has its own marks for a hyphen that ends a line. U+F0B7 is the bullet of the font Symbol.
	tidy := strings.NewReplacer("\r\n", "\n", "\x00", "", "\x02", "-", "\ufffe", "-", "\uf0b7", "•")
	return strings.TrimSpace(tidy.Replace(page.Text)), nil
}
