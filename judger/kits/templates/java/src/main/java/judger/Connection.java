package judger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;

/** A bot's line to the judger: six digits of length in, four big-endian bytes out. */
public final class Connection {
    private static final OutputStream FRAMES = new FileOutputStream(FileDescriptor.out);

    private Connection() {}

    /** Keeps the real stdout for messages, and sends all that is printed to stderr. */
    public static void claimStdout() {
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.setOut(System.err);
    }

    /** Waits for the next message. When the match is over, the bot ends here, quietly. */
    public static String readText() {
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
        try {
            FRAMES.write(ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array());
        } catch (IOException closed) {
            System.exit(0);
        }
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
