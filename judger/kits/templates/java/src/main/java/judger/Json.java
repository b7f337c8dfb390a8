package judger;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** Any JSON value. A number keeps its text, so that none loses a digit. */
public record Json(Kind kind, String text, List<Json> items, Map<String, Json> fields) {
    /** The value null, which also stands for what is not there. */
    public static final Json NULL = scalar(Kind.NULL, "");

    /** A literal is a number, true or false. */
    public enum Kind { NULL, LITERAL, STRING, ARRAY, OBJECT }

    /** A type of the game's. */
    public interface Writable {
        /** Returns what is sent for this value. */
        Json toJson();
    }

    /** Reads JSON text. */
    public static Json parse(String text) {
        return new JsonReader(text).value();
    }

    /** Reads words as an array. Text in double quotes is one word. */
    public static Json parseWords(String text) {
        return new JsonReader(text).words();
    }

    /** Converts text, a number, a boolean, a type of the game's, or a List, Map or Optional of those. */
    public static Json of(Object value) {
        if (value instanceof Json json) {
            return json;
        } else if (value instanceof Writable writable) {
            return writable.toJson();
        } else if (value instanceof Optional<?> optional) {
            return of(optional.orElse(null));
        } else if (value instanceof List<?> list) {
            List<Json> items = new ArrayList<>();
            list.forEach(item -> items.add(of(item)));
            return new Json(Kind.ARRAY, "", items, Map.of());
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Json> fields = new LinkedHashMap<>();
            map.forEach((key, item) -> fields.put(of(key).text, of(item)));
            return new Json(Kind.OBJECT, "", List.of(), fields);
        }
        return value == null ? NULL : scalar(value instanceof String ? Kind.STRING : Kind.LITERAL, value.toString());
    }

    /** Makes an array. */
    public static Json array(Object... items) {
        return of(Arrays.asList(items));
    }

    /** Makes an object from its keys and values in turn. */
    public static Json object(Object... keysAndValues) {
        Map<Object, Object> fields = new LinkedHashMap<>();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            fields.put(keysAndValues[index], keysAndValues[index + 1]);
        }
        return of(fields);
    }

    static Json scalar(Kind kind, String text) {
        return new Json(kind, text, List.of(), Map.of());
    }

    /** Returns an item of an array, or NULL. */
    public Json at(int index) {
        return index < items.size() ? items.get(index) : NULL;
    }

    /** Returns a value of an object, or NULL. */
    public Json at(String key) {
        return fields.getOrDefault(key, NULL);
    }

    /** Returns the items from start on, in arrays of so many unless width is 0. */
    public Json rest(int start, int width) {
        List<Object> rest = new ArrayList<>();
        for (int index = start; index < items.size(); index += Math.max(width, 1)) {
            rest.add(width == 0 ? items.get(index) : items.subList(index, index + width));
        }
        return of(rest);
    }

    /** Says whether this is null. */
    public boolean isNull() {
        return kind == Kind.NULL;
    }

    /** Reads a whole number. */
    public long asLong() {
        return Long.parseLong(text);
    }

    /** Reads a number. */
    public double asDouble() {
        return Double.parseDouble(text);
    }

    /** Reads true or false. */
    public boolean asBoolean() {
        return text.equals("true");
    }

    /** Reads a value that may be null. */
    public <T> Optional<T> asOptional(Function<Json, T> read) {
        return isNull() ? Optional.empty() : Optional.of(read.apply(this));
    }

    /** Reads an array. */
    public <T> List<T> asList(Function<Json, T> read) {
        List<T> list = new ArrayList<>();
        items.forEach(item -> list.add(read.apply(item)));
        return list;
    }

    /** Reads an object. */
    public <K, T> Map<K, T> asMap(Function<Json, K> readKey, Function<Json, T> read) {
        Map<K, T> map = new LinkedHashMap<>();
        fields.forEach((key, item) -> map.put(readKey.apply(of(key)), read.apply(item)));
        return map;
    }

    /** Reads one of an enum's values. */
    public <T extends Writable> T asChoice(T[] choices) {
        for (T choice : choices) {
            if (choice.toJson().text.equals(text)) {
                return choice;
            }
        }
        throw new IllegalArgumentException("The game sent " + dump() + ", which is none of " + Arrays.toString(choices));
    }

    /** Writes JSON text. */
    public String dump() {
        StringJoiner parts = kind == Kind.ARRAY ? new StringJoiner(",", "[", "]") : new StringJoiner(",", "{", "}");
        items.forEach(item -> parts.add(item.dump()));
        fields.forEach((key, item) -> parts.add(quote(key).concat(":").concat(item.dump())));
        return switch (kind) {
            case NULL -> "null";
            case LITERAL -> text;
            case STRING -> quote(text);
            case ARRAY, OBJECT -> parts.toString();
        };
    }

    /** Writes every single value as it is, with spaces between. */
    public String dumpWords() {
        List<String> words = asList(Json::dumpWords);
        words.removeIf(String::isEmpty);
        return kind == Kind.ARRAY ? String.join(" ", words) : text;
    }

    @Override
    public String toString() {
        return dump();
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter == '"' || letter == '\\' || letter < ' ') {
                quoted.append(String.format("\\u%04x", (int) letter));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }
}
