package judger

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var word = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

// Parse reads JSON text. A number is a json.Number, so that none loses a digit.
func Parse(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(decoder.Decode(&value))
	return value
}

// ParseWords reads words as an array. Text in double quotes is one word.
func ParseWords(text string) any {
	words := []any{}
	for _, found := range word.FindAllString(text, -1) {
		if found[0] == '"' {
			words = append(words, Parse(found))
		} else {
			words = append(words, found)
		}
	}
	return words
}

// Dump writes JSON text.
func Dump(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(value))
	return strings.TrimSuffix(text.String(), "\n")
}

// DumpWords writes every single value as it is, with spaces between.
func DumpWords(value any) string {
	items, isArray := value.([]any)
	if !isArray {
		return fmt.Sprint(value)
	}
	var words []string
	for _, item := range items {
		if text := DumpWords(item); text != "" {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

// At follows keys and indexes into a value. What is not there is nil.
func At(value any, path ...any) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		value = nil
		if name, isName := key.(string); isName {
			value = fields[name]
		} else if key.(int) < len(items) {
			value = items[key.(int)]
		}
	}
	return value
}

// Rest returns the items from start on, in arrays of width unless that is 0.
func Rest(value any, start, width int) any {
	items, groups := value.([]any)[start:], []any{}
	if width == 0 {
		return items
	}
	for ; len(items) > 0; items = items[width:] {
		groups = append(groups, items[:width])
	}
	return groups
}

// ReadString returns the text of a single value, or else nothing.
func ReadString(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// ReadInt reads a whole number.
func ReadInt(value any) int {
	number, err := strconv.Atoi(ReadString(value))
	check(err)
	return number
}

// ReadFloat reads a number.
func ReadFloat(value any) float64 {
	number, err := strconv.ParseFloat(ReadString(value), 64)
	check(err)
	return number
}

// ReadBool reads true or false.
func ReadBool(value any) bool {
	return ReadString(value) == "true"
}

// ReadOptional makes the reader of a value that may be null.
func ReadOptional[T any](read func(any) T) func(any) *T {
	return func(value any) *T {
		if value == nil {
			return nil
		}
		return Some(read(value))
	}
}

// ReadList makes the reader of an array.
func ReadList[T any](read func(any) T) func(any) []T {
	return func(value any) []T {
		return convert(value.([]any), read)
	}
}

// ReadDict makes the reader of an object.
func ReadDict[K comparable, T any](readKey func(any) K, read func(any) T) func(any) map[K]T {
	return func(value any) map[K]T {
		values := map[K]T{}
		for key, item := range value.(map[string]any) {
			values[readKey(key)] = read(item)
		}
		return values
	}
}

// Same reads or writes a value that needs no conversion.
func Same[T any](value T) any {
	return value
}

// WriteOptional makes the writer of a value that may be nil.
func WriteOptional[T any](write func(T) any) func(*T) any {
	return func(value *T) any {
		if value == nil {
			return nil
		}
		return write(*value)
	}
}

// WriteList makes the writer of a slice.
func WriteList[T any](write func(T) any) func([]T) any {
	return func(values []T) any {
		return convert(values, write)
	}
}

// WriteDict makes the writer of a map.
func WriteDict[K comparable, T any](writeKey func(K) any, write func(T) any) func(map[K]T) any {
	return func(values map[K]T) any {
		fields := map[string]any{}
		for key, value := range values {
			fields[fmt.Sprint(writeKey(key))] = write(value)
		}
		return fields
	}
}

func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for index, item := range items {
		converted[index] = each(item)
	}
	return converted
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
