# An image that runs judger and its contest server, and that `--sandbox docker` runs bots in.
# See docs/sandbox.md and docs/server.md.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# A base that has these already needs no network.
ARG TOOLS="python3-venv g++ make cmake"
RUN dpkg -s ${TOOLS} >/dev/null 2>&1 \
    || (apt-get update && apt-get install -y --no-install-recommends ${TOOLS} && rm -rf /var/lib/apt/lists/*)

# For a build without network, put the dependencies in wheels/ and pass --build-arg PIP_NO_INDEX=1.
ARG PIP_NO_INDEX=0
COPY . /tmp/source
RUN python3 -m venv /opt/judger \
    && /opt/judger/bin/pip install --no-cache-dir --find-links /tmp/source/wheels '/tmp/source[server]' \
    && rm -rf /tmp/source \
    && install -d -m 1777 /matches

ENV PATH=/opt/judger/bin:/usr/local/bin:/usr/bin:/bin
ENV XDG_CACHE_HOME=/tmp/cache
USER 65534:65534
WORKDIR /matches
EXPOSE 8000
ENTRYPOINT ["judger"]
CMD ["--help"]
