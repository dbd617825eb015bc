package fakemirror

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha1" //nolint:gosec // Maven's checksum
	"crypto/sha256"
	"fmt"
)

// packages has, by host and path, one package for each tool. Each is named seven, and gives that number.
func packages() map[string][]byte {
	const base, wheel = "https://" + Host, "/seven-1.0-py3-none-any.whl"
	crate := tarball("seven-1.0.0/Cargo.toml", "[package]\nname = 'seven'\nversion = '1.0.0'\n",
		"seven-1.0.0/src/lib.rs", "pub const N: u8 = 7;")
	pom := []byte(
		`<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>seven</artifactId>` +
			`<version>1</version><packaging>pom</packaging></project>`)
	page := []byte(`<!DOCTYPE html><html><body><a href="https://` + FilesHost + wheel + `">` +
		wheel[1:] + `</a></body></html>`)
	return map[string][]byte{
		Host + "/npm/seven": []byte(
			`{"name":"seven","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"seven","version":"1.0.0",` +
				`"dist":{"tarball":"` + base + `/npm-files/seven-1.0.0.tgz"}}}}`),
		Host + "/npm-files/seven-1.0.0.tgz": tarball("package/package.json",
			`{"name":"seven","version":"1.0.0"}`, "package/index.js", "module.exports = 7"),

		Host + "/go/example.com/seven/@v/v1.0.0.info": []byte(`{"Version":"v1.0.0"}`),
		Host + "/go/example.com/seven/@v/v1.0.0.mod":  []byte("module example.com/seven\n"),
		Host + "/go/example.com/seven/@v/v1.0.0.zip": zipped("example.com/seven@v1.0.0/go.mod",
			"module example.com/seven\n",
			"example.com/seven@v1.0.0/seven.go", "package seven\n\nconst N = 7\n"),

		Host + "/pypi/simple/pip/":   page,
		Host + "/pypi/simple/seven/": page,
		FilesHost + wheel: zipped("seven.py", "N = 7\n", "seven-1.0.dist-info/METADATA",
			"Metadata-Version: 2.1\nName: seven\nVersion: 1.0\n",
			"seven-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"seven-1.0.dist-info/RECORD", ""),

		Host + "/cargo/config.json": []byte(
			`{"dl":"` + base + `/crates/{crate}/{version}/download","auth-required":true}`),
		Host + "/cargo/se/ve/seven": fmt.Appendf(nil,
			`{"name":"seven","vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, sha256.Sum256(crate)),
		Host + "/crates/seven/1.0.0/download": crate,

		Host + "/maven/example/seven/1/seven-1.pom": pom,
		//nolint:gosec // Maven's checksum
		Host + "/maven/example/seven/1/seven-1.pom.sha1": fmt.Appendf(nil, "%x", sha1.Sum(pom)),
	}
}

// tarball and zipped take names and contents in turn. Writing to memory does not fail.
func tarball(files ...string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for i := 0; i < len(files); i += 2 {
		_ = archive.WriteHeader(&tar.Header{Name: files[i], Mode: 0o644, Size: int64(len(files[i+1]))})
		_, _ = archive.Write([]byte(files[i+1]))
	}
	_, _ = archive.Close(), packed.Close()
	return out.Bytes()
}

func zipped(files ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		file, _ := archive.Create(files[i])
		_, _ = file.Write([]byte(files[i+1]))
	}
	_ = archive.Close()
	return out.Bytes()
}
