// Package hashing holds the hash functions and the random ones, which give
// Spark's very numbers. It may import define, cast, column, eval and plans.
package hashing

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"
	"unsafe"

	"gospark/engine/internal/functions/define"
	"gospark/plans/types"
)

// Definitions lists the hashes and the random functions.
func Definitions() []define.Definition {
	return append(randoms(),
		define.New("hash", "cols...", "returns Spark's 32-bit Murmur3 hash of the columns.", hashFunction(types.Integer, murmur{})),
		define.New("xxhash64", "cols...", "returns Spark's 64-bit xxHash of the columns.", hashFunction(types.Long, xx{})),
		define.New("md5", "col", "returns the MD5 digest in hexadecimal.", define.Takes(types.Binary).Gives(types.String,
			define.Write1(func(out []byte, s string) []byte { sum := md5.Sum(view(s)); return hex.AppendEncode(out, sum[:]) }))),
		define.New("sha1 sha", "col", "returns the SHA-1 digest in hexadecimal.", define.Takes(types.Binary).Gives(types.String,
			define.Write1(func(out []byte, s string) []byte { sum := sha1.Sum(view(s)); return hex.AppendEncode(out, sum[:]) }))),
		define.New("sha2", "col, 'bits", "returns the SHA-2 digest of 224, 256, 384 or 512 bits in hexadecimal; 0 means 256.",
			define.Takes(types.Binary, types.Integer).Gives(types.String, define.Append2(sha2)).Nullable().NeverFails()),
		define.New("crc32", "col", "returns the CRC-32 checksum.",
			define.Takes(types.Binary).Gives(types.Long, define.Map1(func(s string) int64 { return int64(crc32.ChecksumIEEE(view(s))) }))),
	)
}

// view gives the bytes of s to a function that only reads them.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func sha2(out []byte, s string, bits int64) ([]byte, error) {
	switch bits {
	case 224:
		sum := sha256.Sum224(view(s))
		return hex.AppendEncode(out, sum[:]), nil
	case 0, 256:
		sum := sha256.Sum256(view(s))
		return hex.AppendEncode(out, sum[:]), nil
	case 384:
		sum := sha512.Sum384(view(s))
		return hex.AppendEncode(out, sum[:]), nil
	case 512:
		sum := sha512.Sum512(view(s))
		return hex.AppendEncode(out, sum[:]), nil
	}
	return nil, define.ErrNull
}
