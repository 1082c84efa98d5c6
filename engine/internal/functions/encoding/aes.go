package encoding

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
)

func ciphers() []define.Definition {
	mode, padding, none := define.Text("GCM"), define.Text("DEFAULT"), define.Text("")
	decrypter := func(body define.Body) *define.Function {
		return define.Takes(binary, binary, str, str, binary).Gives(binary, body).Defaults(mode, padding, none).Nullable()
	}
	return []define.Definition{
		define.New("aes_encrypt", "input, key, mode?, padding?, iv?, aad?", "encrypts with AES in the mode GCM, which is the default, CBC or ECB.",
			define.Takes(binary, binary, str, str, binary, binary).Gives(binary, define.Append(encrypt)).Defaults(mode, padding, none, none).Nullable().
				Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
					// Each row needs a random vector of its own, however alike the rows are.
					iv, _ := define.Literal[string](args[4])
					name, _ := define.Literal[string](args[2])
					signature.Volatile = iv == "" && !strings.EqualFold(name, "ECB")
					return nil
				})),
		define.New("aes_decrypt", "input, key, mode?, padding?, aad?", "undoes aes_encrypt.", decrypter(define.Append(decrypt))),
		define.New("try_aes_decrypt", "input, key, mode?, padding?, aad?", "is aes_decrypt, but gives NULL where that fails.", decrypter(define.OrNull(define.Append(decrypt)))),
	}
}

// scheme is a keyed mode. Its output is the initialization vector and then the encrypted bytes.
type scheme struct {
	block  cipher.Block
	mode   string
	ivSize int
	aad    []byte
}

func schemeOf(args []*column.Vector, row int) (scheme, error) {
	key, padding := args[1].StringAt(row), strings.ToUpper(args[3].StringAt(row))
	block, err := aes.NewCipher([]byte(key))
	if err != nil {
		return scheme{}, sqlerr.New("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "An AES key has 16, 24 or 32 bytes, not %d.", len(key))
	}
	s := scheme{block: block, mode: strings.ToUpper(args[2].StringAt(row)), aad: []byte(args[len(args)-1].StringAt(row))}
	switch s.mode + "/" + padding {
	case "GCM/DEFAULT", "GCM/NONE":
		s.ivSize = 12
		return s, nil
	case "CBC/DEFAULT", "CBC/PKCS":
		s.ivSize = aes.BlockSize
	case "ECB/DEFAULT", "ECB/PKCS":
	default:
		return s, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE", "AES-%s with the padding %s is not supported.", s.mode, padding)
	}
	if len(s.aad) > 0 {
		return s, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_AAD", "AES-%s takes no additional authenticated data.", s.mode)
	}
	return s, nil
}

func encrypt(out []byte, args []*column.Vector, row int) ([]byte, error) {
	s, err := schemeOf(args, row)
	if err != nil {
		return nil, err
	}
	data, iv := []byte(args[0].StringAt(row)), []byte(args[4].StringAt(row))
	switch {
	case len(iv) == 0:
		iv = make([]byte, s.ivSize)
		_, _ = rand.Read(iv) // It never fails.
	case s.mode == "ECB":
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_IV", "AES-ECB takes no initialization vector.")
	case len(iv) != s.ivSize:
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.AES_IV_LENGTH", "The initialization vector of AES-%s has %d bytes, not %d.", s.mode, s.ivSize, len(iv))
	}
	if out = append(out, iv...); s.mode == "GCM" {
		gcm, err := cipher.NewGCM(s.block)
		if err != nil {
			return nil, err
		}
		return gcm.Seal(out, iv, data, s.aad), nil
	}
	padding := aes.BlockSize - len(data)%aes.BlockSize
	data = append(data, bytes.Repeat([]byte{byte(padding)}, padding)...)
	s.transform(data, iv, cipher.NewCBCEncrypter, s.block.Encrypt)
	return append(out, data...), nil
}

// transform changes whole blocks in place, chained or each alone.
func (s scheme) transform(data, iv []byte, chained func(cipher.Block, []byte) cipher.BlockMode, alone func(to, from []byte)) {
	if s.mode == "CBC" {
		chained(s.block, iv).CryptBlocks(data, data)
		return
	}
	for block := range slices.Chunk(data, aes.BlockSize) {
		alone(block, block)
	}
}

func decrypt(out []byte, args []*column.Vector, row int) ([]byte, error) {
	s, err := schemeOf(args, row)
	if err != nil {
		return nil, err
	}
	if plain, ok := s.open([]byte(args[0].StringAt(row))); ok {
		return append(out, plain...), nil
	}
	return nil, sqlerr.New("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "The input was not encrypted by AES-%s with this key.", s.mode)
}

func (s scheme) open(data []byte) ([]byte, bool) {
	if len(data) < s.ivSize+aes.BlockSize {
		return nil, false
	}
	iv, data := data[:s.ivSize], data[s.ivSize:]
	if s.mode == "GCM" {
		gcm, err := cipher.NewGCM(s.block)
		if err == nil {
			data, err = gcm.Open(nil, iv, data, s.aad)
		}
		return data, err == nil
	}
	if len(data)%aes.BlockSize != 0 {
		return nil, false
	}
	s.transform(data, iv, cipher.NewCBCDecrypter, s.block.Decrypt)
	padding := data[len(data)-1]
	data, ok := bytes.CutSuffix(data, bytes.Repeat([]byte{padding}, int(padding)))
	return data, ok && padding >= 1 && padding <= aes.BlockSize
}
