// Reads and sends a bot's messages, with lengths or as lines, whichever the judger asks for.
import { readSync, writeSync } from "node:fs";
import { Writable } from "node:stream";

const inLines = process.env.JUDGER_FRAMING === "lines";
let unread = Buffer.alloc(0);

// The real stdout is kept for messages. Prints go to stderr at once, as the event loop may not run again.
const prints = new Writable({
  write(bytes, _encoding, done) {
    write(2, bytes);
    done();
  },
});
for (const name of ["stdout", "stderr"]) Object.defineProperty(process, name, { value: prints });

/** Waits for the next message. When the match is over, the bot ends here, quietly. */
export function readText() {
  if (inLines) return readLine();
  const header = read(6);
  if (!/^\d{6}$/.test(header)) {
    console.error("This is a bot. Play it with `judger match`.");
    process.exit(1);
  }
  return read(Number(header));
}

/** @param {string} text */
export function sendText(text) {
  if (inLines) return write(1, Buffer.from(`${text}\n`));
  const frame = Buffer.from(`\0\0\0\0${text}`);
  frame.writeUInt32BE(frame.length - 4);
  write(1, frame);
}

function readLine() {
  while (!unread.includes("\n")) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    let size = 0;
    transfer(1, () => (size = readSync(0, chunk, 0, chunk.length, null)));
    unread = Buffer.concat([unread, chunk.subarray(0, size)]);
  }
  const line = unread.subarray(0, unread.indexOf("\n"));
  unread = unread.subarray(line.length + 1);
  return line.toString();
}

/** @param {number} count */
function read(count) {
  const bytes = Buffer.alloc(count);
  transfer(count, (done) => readSync(0, bytes, done, count - done, null));
  return bytes.toString();
}

/**
 * @param {number} fd
 * @param {Buffer} bytes
 */
function write(fd, bytes) {
  transfer(bytes.length, (done) => writeSync(fd, bytes, done));
}

/**
 * Repeats a read or a write until all its bytes have moved, or the pipe is closed.
 * @param {number} count
 * @param {(done: number) => number} step
 */
function transfer(count, step) {
  for (let done = 0; done < count; ) {
    try {
      done += step(done) || process.exit(0);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") process.exit(0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
