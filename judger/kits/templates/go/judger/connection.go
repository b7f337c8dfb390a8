package judger

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"strconv"
)

// Messages pass with lengths or as lines, whichever the judger asks for.
var (
	input   = bufio.NewReader(os.Stdin)
	frames  = os.Stdout
	inLines = os.Getenv("JUDGER_FRAMING") == "lines"
)

// The real stdout is kept for messages, and all that is printed goes to stderr.
func init() {
	os.Stdout = os.Stderr
}

// ReadText waits for the next message. When the match is over, the bot ends here, quietly.
func ReadText() string {
	if inLines {
		line, err := input.ReadString('\n')
		if err != nil {
			os.Exit(0)
		}
		return line[:len(line)-1]
	}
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
	frame = append(frame, text...)
	if inLines {
		frame = append(frame[4:], '\n')
	}
	if _, err := frames.Write(frame); err != nil {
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
