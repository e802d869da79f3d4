# One image for every role. Build it from the repository's root:
#   docker build -f docker/Dockerfile -t registry.example.com/thornbill:0.2.0 .
ARG NODE_VERSION=26

# The result is JavaScript, WebAssembly and prebuilt add-ons, so no platform needs emulation to build.
FROM --platform=$BUILDPLATFORM docker.io/library/node:${NODE_VERSION}-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
COPY tools/prepare.mjs tools/
RUN node tools/prepare.mjs --packages-only
COPY . .
RUN node tools/prepare.mjs
ARG TARGETARCH
RUN bash docker/assemble.sh /opt/thornbill && mkdir /empty

FROM docker.io/library/node:${NODE_VERSION}-trixie-slim
LABEL org.opencontainers.image.title=Thornbill org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /opt/thornbill /opt/thornbill
COPY --from=build --chown=1000:1000 /empty /var/lib/thornbill
WORKDIR /opt/thornbill
ENV NODE_ENV=production
# A larger young generation saves about a tenth of the CPU per message.
ENV NODE_OPTIONS=--max-semi-space-size=64
ENV PATH=/opt/thornbill/bin:$PATH
ENV THORNBILL_DATA_DIR=/var/lib/thornbill/data
# The base image's user `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080 1883 8883 5683/udp
HEALTHCHECK --interval=10s --start-period=120s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HTTP_BIND_PORT || 8080}/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# The monolith. A role is `node dist/<role>/main.js`.
CMD ["thornbill", "start"]
