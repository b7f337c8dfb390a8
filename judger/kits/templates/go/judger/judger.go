// Package judger has what a bot can do in every game.
package judger

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand"
	"os"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Rand gives random numbers that start from the seed.
var Rand = rand.New(rand.NewSource(Seed()))

var (
	params, _  = Parse(env("JUDGER_PARAMS", "{}")).(map[string]any)
	readParams sync.Map
	reported   string
	began      = time.Now()
	deadline   float64
	banked     float64
	cpuPaid    = math.Inf(1) // starting up is not charged
	lastTurn   string
	isNewTurn  bool
)

// TimeLeft returns the time that is left on your clock.
func TimeLeft() time.Duration {
	return time.Duration(math.Max(0, deadline-now()) * float64(time.Second))
}

// BankLeft returns the time in your bank, which pays for the time after your clock's own.
func BankLeft() time.Duration {
	return time.Duration(math.Max(0, banked+math.Min(0, deadline-now())) * float64(time.Second))
}

// IsNewTurn says whether the newest message started a clock.
func IsNewTurn() bool {
	return isNewTurn
}

// Seed returns this bot's seed, which repeats with the match's.
func Seed() int64 {
	seed, _ := strconv.ParseUint(env("JUDGER_SEED", "0"), 10, 64)
	return int64(seed)
}

// Choose returns a random item.
func Choose[T any](items []T) T {
	return items[Rand.Intn(len(items))]
}

// FirstEmpty returns the index of the first item that is nil, or else -1.
func FirstEmpty[T any](items []*T) int {
	for index, item := range items {
		if item == nil {
			return index
		}
	}
	return -1
}

// Some returns a pointer to a value, for a field that may be nil.
func Some[T any](value T) *T {
	return &value
}

// Mark highlights a cell in the replay, given as its number or its coordinates. The colour is CSS.
func Mark(label, color string, cell ...int) {
	var place any = cell
	if len(cell) == 1 {
		place = cell[0]
	}
	tell(map[string]any{"mark": place, "label": label, "color": color})
}

// Note shows a line of text beside the board during this round.
func Note(text string) {
	tell(map[string]any{"note": text})
}

// Param returns the value that this bot was given for a name, or else the fallback.
func Param[T int | float64 | bool | string](name string, fallback T) T {
	given, found := params[name]
	if !found {
		return fallback
	}
	text, isText := given.(string)
	if !isText {
		text = Dump(given)
	}
	var value, start any = text, fallback
	var err error
	kind := "a number"
	switch fallback := start.(type) {
	case int:
		kind = "a whole number"
		value, err = strconv.Atoi(strings.TrimSuffix(text, ".0"))
	case float64:
		value, err = strconv.ParseFloat(text, 64)
	case bool:
		kind, start = "true or false", map[bool]int{true: 1}[fallback]
		value, err = strconv.ParseBool(text)
	case string:
		start = nil
	}
	if _, wasRead := readParams.LoadOrStore(name, true); !wasRead && start != nil {
		// This is where `judger tune` starts.
		tell(map[string]any{"param": name, "default": start, "whole": kind != "a number"})
	}
	if err != nil {
		fail(fmt.Sprintf("The parameter %s must be %s, but is %s.", name, kind, text))
	}
	return value.(T)
}

// StartTurn starts a clock, unless the turn has a name and is the same as the last. game.Run calls it.
func StartTurn(seconds, bank float64, name string) {
	if isNewTurn = name == "" || name != lastTurn; isNewTurn {
		owed := math.Max(0, cpuSeconds()-cpuPaid) // what was used between turns goes on this clock
		scale := ReadFloat(env("JUDGER_TIME_SCALE", "1"))
		deadline, banked = now()+seconds*scale-owed, bank*scale
	}
	if name != "" {
		lastTurn = name
	}
}

// EndMessage notes that a message has been dealt with. game.Run calls it.
func EndMessage() {
	isNewTurn, cpuPaid = false, cpuSeconds()
}

// reportUnreadParams keeps the judger told which were never asked for, as their names may be misspelt.
func reportUnreadParams() {
	unread := []string{}
	for name := range params {
		if _, wasRead := readParams.Load(name); !wasRead {
			unread = append(unread, name)
		}
	}
	sort.Strings(unread)
	if len(params) > 0 && Dump(unread) != reported {
		reported = Dump(unread)
		tell(map[string]any{"unread_params": unread})
	}
}

// now counts seconds, less the wait for a core, whose total our judger keeps in a file.
func now() float64 {
	seconds := time.Since(began).Seconds()
	if waited, err := os.ReadFile(os.Getenv("JUDGER_WAITED")); err == nil && len(waited) >= 8 {
		return seconds - math.Float64frombits(binary.LittleEndian.Uint64(waited))
	}
	return seconds
}

func env(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func tell(annotation map[string]any) {
	fmt.Fprintf(os.Stderr, "@judger %s\n", Dump(annotation))
}

func fail(problem string) {
	fmt.Fprintln(os.Stderr, problem)
	os.Exit(1)
}
