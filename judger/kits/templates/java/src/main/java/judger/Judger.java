package judger;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** What a bot can do in every game. */
public final class Judger {
    /** Random numbers that start from the seed. */
    public static final Random RANDOM = new Random(seed());

    private static final Map<String, Json> PARAMS = Json.parse(env("JUDGER_PARAMS", "{}")).fields();
    private static final Set<String> READ = ConcurrentHashMap.newKeySet();
    private static List<String> reported;
    private static volatile double deadline;
    private static volatile double banked;
    private static double cpuPaid = Double.POSITIVE_INFINITY; // starting up is not charged
    private static String lastTurn = "";
    private static boolean isNewTurn;

    private Judger() {}

    /** Returns the seconds that are left on your clock. */
    public static double timeLeft() {
        return Math.max(0, deadline - now());
    }

    /** Returns the seconds in your bank, which pays for the time after your clock's own. */
    public static double bankLeft() {
        return Math.max(0, banked + Math.min(0, deadline - now()));
    }

    /** Says whether the newest message started a clock. */
    public static boolean isNewTurn() {
        return isNewTurn;
    }

    /** Returns this bot's seed, which repeats with the match's. */
    public static long seed() {
        return Long.parseUnsignedLong(env("JUDGER_SEED", "0"));
    }

    /** Returns a random item. */
    public static <T> T choose(List<T> items) {
        return items.get(RANDOM.nextInt(items.size()));
    }

    /** Highlights a cell in the replay, given as its number or its coordinates. The colour is CSS. */
    public static void mark(String label, String color, long... cell) {
        Object place = cell.length == 1 ? cell[0] : Arrays.stream(cell).boxed().toList();
        tell(Json.object("mark", place, "label", label, "color", color));
    }

    /** Shows a line of text beside the board during this round. */
    public static void note(Object text) {
        tell(Json.object("note", String.valueOf(text)));
    }

    /** Returns the whole number that this bot was given for a name, or else the fallback. */
    public static int param(String name, int fallback) {
        return param(name, fallback, "a whole number", text -> new BigDecimal(text).intValueExact());
    }

    /** Returns the number that this bot was given for a name, or else the fallback. */
    public static double param(String name, double fallback) {
        return param(name, fallback, "a number", text -> new BigDecimal(text).doubleValue());
    }

    /** Returns the true or false that this bot was given for a name, or else the fallback. */
    public static boolean param(String name, boolean fallback) {
        return param(name, fallback, "true or false", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        });
    }

    /** Returns the text that this bot was given for a name, or else the fallback. */
    public static String param(String name, String fallback) {
        return param(name, fallback, "text", text -> text);
    }

    /** Starts a clock, unless the turn has a name and is the same as the last. Game calls this. */
    public static void startTurn(double seconds, double bank, String name) {
        isNewTurn = name.isEmpty() || !name.equals(lastTurn);
        if (isNewTurn) {
            double owed = Math.max(0, cpuSeconds() - cpuPaid); // what was used between turns goes on this clock
            double scale = Double.parseDouble(env("JUDGER_TIME_SCALE", "1"));
            deadline = now() + seconds * scale - owed;
            banked = bank * scale;
            lastTurn = name.isEmpty() ? lastTurn : name;
        }
    }

    /** Notes that a message has been dealt with. Game calls this. */
    public static void endMessage() {
        isNewTurn = false;
        cpuPaid = cpuSeconds();
    }

    /** Keeps the judger told which parameters were never asked for, as their names may be misspelt. */
    static void reportUnreadParams() {
        if (PARAMS.isEmpty()) {
            return;
        }
        List<String> unread = PARAMS.keySet().stream().filter(name -> !READ.contains(name)).toList();
        if (!unread.equals(reported)) {
            reported = unread;
            tell(Json.object("unread_params", unread));
        }
    }

    static void fail(String problem) {
        System.err.println(problem);
        System.exit(1);
    }

    private static <T> T param(String name, T fallback, String kind, Function<String, T> convert) {
        Json given = PARAMS.get(name);
        if (given == null) {
            return fallback;
        }
        if (READ.add(name) && !(fallback instanceof String)) { // where `judger tune` starts
            Object start = fallback instanceof Boolean flag ? (Object) (flag ? 1 : 0) : fallback;
            tell(Json.object("param", name, "default", start, "whole", !(fallback instanceof Double)));
        }
        try {
            return convert.apply(given.kind() == Json.Kind.STRING ? given.text() : given.dump());
        } catch (IllegalArgumentException | ArithmeticException wrong) {
            fail("The parameter " + name + " must be " + kind + ", but is " + given.dump() + ".");
            return fallback;
        }
    }

    /** Counts seconds, less the wait for a core, whose total our judger keeps in a file. */
    private static double now() {
        double now = System.nanoTime() / 1e9;
        String path = env("JUDGER_WAITED", "");
        try {
            byte[] waited = path.isEmpty() ? new byte[0] : Files.readAllBytes(Path.of(path));
            return waited.length < 8 ? now : now - ByteBuffer.wrap(waited).order(ByteOrder.nativeOrder()).getDouble();
        } catch (IOException missing) {
            return now;
        }
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
    }

    private static String env(String name, String fallback) {
        String value = System.getenv(name);
        return value == null || value.isEmpty() ? fallback : value;
    }

    private static void tell(Json annotation) {
        System.err.print("@judger " + annotation.dump() + "\n");
    }
}
