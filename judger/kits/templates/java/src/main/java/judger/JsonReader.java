package judger;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON text, or words. */
final class JsonReader {
    private final String text;
    private int at;

    JsonReader(String text) {
        this.text = text;
    }

    Json value() {
        if (take('"')) {
            return Json.of(string());
        }
        if (take('[')) {
            List<Json> items = new ArrayList<>();
            while (!take(']')) {
                expect(items.isEmpty() || take(','));
                items.add(value());
            }
            return new Json(Json.Kind.ARRAY, "", items, Map.of());
        }
        if (take('{')) {
            Map<String, Json> fields = new LinkedHashMap<>();
            while (!take('}')) {
                expect((fields.isEmpty() || take(',')) && take('"'));
                String key = string();
                expect(take(':'));
                fields.put(key, value());
            }
            return new Json(Json.Kind.OBJECT, "", List.of(), fields);
        }
        String word = until(",]} \t\r\n");
        return word.equals("null") ? Json.NULL : Json.scalar(Json.Kind.LITERAL, word);
    }

    Json words() {
        List<String> words = new ArrayList<>();
        while (hasMore()) {
            words.add(take('"') ? string() : until(" "));
        }
        return Json.of(words);
    }

    /** Skips spaces, and says whether anything follows them. */
    private boolean hasMore() {
        while (at < text.length() && text.charAt(at) <= ' ') {
            at++;
        }
        return at < text.length();
    }

    private boolean take(char wanted) {
        boolean found = hasMore() && text.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private String until(String ends) {
        int start = at;
        while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        expect(at > start);
        return text.substring(start, at);
    }

    /** Reads the rest of a string, whose opening quote has been taken. */
    private String string() {
        StringBuilder string = new StringBuilder();
        for (char letter = text.charAt(at++); letter != '"'; letter = text.charAt(at++)) {
            if (letter == '\\') {
                letter = text.charAt(at++);
                int control = "bfnrt".indexOf(letter);
                if (letter == 'u') {
                    letter = (char) Integer.parseInt(text, at, at + 4, 16);
                    at += 4;
                } else if (control >= 0) {
                    letter = "\b\f\n\r\t".charAt(control);
                }
            }
            string.append(letter);
        }
        return string.toString();
    }

    private void expect(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("This is not JSON: " + text);
        }
    }
}
