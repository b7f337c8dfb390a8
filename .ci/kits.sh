# Sourced by .ci/run: installs the tools that check the kits under $scratch/kits, and puts them on the PATH.

apt-get install -y -qq --no-install-recommends g++-mingw-w64-x86-64-posix rust-clippy rustfmt >/dev/null
# Some builds of Node.js bring their own npm, with which Debian's conflicts.
command -v npm >/dev/null || apt-get install -y -qq --no-install-recommends npm >/dev/null
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$scratch/kits" typescript@5.9 @types/node@20

# rustup has programs of these names even where it lacks the tools, so Debian's go first, with their own library.
kit_tools=$scratch/kits/node_modules/.bin
ln -sf /usr/bin/rustfmt "$kit_tools/rustfmt"
printf '#!/bin/sh\nSYSROOT=/usr exec /usr/bin/clippy-driver "$@"\n' >"$kit_tools/clippy-driver"
chmod +x "$kit_tools/clippy-driver"
export PATH=$kit_tools:$PATH
