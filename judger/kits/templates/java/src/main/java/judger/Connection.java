package judger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;

/** Reads and sends a bot's messages, with lengths or as lines, whichever the judger asks for. */
public final class Connection {
    private static final OutputStream FRAMES = new FileOutputStream(FileDescriptor.out);
    private static final boolean IN_LINES = "lines".equals(System.getenv("JUDGER_FRAMING"));

    private Connection() {}

    /** Keeps the real stdout for messages, and sends all that is printed to stderr. */
    public static void claimStdout() {
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.setOut(System.err);
    }

    /** Waits for the next message. When the match is over, the bot ends here, quietly. */
    public static String readText() {
        if (IN_LINES) {
            return readLine();
        }
        String header = read(6);
        if (!header.chars().allMatch(Character::isDigit)) {
            Judger.fail("This is a bot, which talks to a judger. Play it with `judger match`.");
        }
        return read(Integer.parseInt(header));
    }

    /** Sends a message. */
    public static void sendText(String text) {
        Judger.reportUnreadParams(); // first, as this message may end the match
        byte[] body = text.getBytes(UTF_8);
        ByteBuffer frame = IN_LINES
                ? ByteBuffer.allocate(body.length + 1).put(body).put((byte) '\n')
                : ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body);
        try {
            FRAMES.write(frame.array());
        } catch (IOException closed) {
            System.exit(0);
        }
    }

    private static String readLine() {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = System.in.read(); next >= 0; next = System.in.read()) {
                if (next == '\n') {
                    return line.toString(UTF_8);
                }
                line.write(next);
            }
        } catch (IOException closed) {
            // The match is over.
        }
        System.exit(0);
        return "";
    }

    private static String read(int count) {
        try {
            byte[] bytes = System.in.readNBytes(count);
            if (bytes.length == count) {
                return new String(bytes, UTF_8);
            }
        } catch (IOException closed) {
            // The match is over.
        }
        System.exit(0);
        return "";
    }
}
