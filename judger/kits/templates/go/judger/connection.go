package judger

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"strconv"
)

// A bot's line to the judger has six digits of length in, and four big-endian bytes out.
var (
	input  = bufio.NewReader(os.Stdin)
	frames = os.Stdout
)

// The real stdout is kept for messages, and all that is printed goes to stderr.
func init() {
	os.Stdout = os.Stderr
}

// ReadText waits for the next message. When the match is over, the bot ends here, quietly.
func ReadText() string {
	length, err := strconv.ParseUint(read(6), 10, 32)
	if err != nil {
		fail("This is a bot. Play it with `judger match`.")
	}
	return read(int(length))
}

// SendText sends a message.
func SendText(text string) {
	reportUnreadParams() // first, as this message may end the match
	frame := make([]byte, 4, 4+len(text))
	binary.BigEndian.PutUint32(frame, uint32(len(text)))
	if _, err := frames.Write(append(frame, text...)); err != nil {
		os.Exit(0)
	}
}

func read(count int) string {
	bytes := make([]byte, count)
	if _, err := io.ReadFull(input, bytes); err != nil {
		os.Exit(0)
	}
	return string(bytes)
}
