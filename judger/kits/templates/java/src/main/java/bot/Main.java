package bot;

import judger.Connection;

/** Starts the bot. */
public final class Main {
    private Main() {}

    /** Plays until the match ends. */
    public static void main(String[] args) {
        Connection.claimStdout(); // before Bot is loaded, which may print
        Game.run(new Bot()::play);
    }
}
