# From the repository's root:
#   docker build -f deploy/Dockerfile -t toolyard .
#   docker run -p 127.0.0.1:3000:3000 -v "$PWD/openapi.yaml:/api.yaml:ro" toolyard api /api.yaml --host 0.0.0.0

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/toolyard /usr/local/bin/toolyard
EXPOSE 3000
ENTRYPOINT ["/usr/local/bin/toolyard"]
CMD ["--help"]
