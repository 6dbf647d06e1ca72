FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
# With a target named, the flags apply to the binary and not to build scripts or macros. The last two make it
# smaller: a panic aborts, so nothing is ever unwound.
RUN RUSTFLAGS='-C target-feature=+crt-static -C force-unwind-tables=no -C link-arg=-Wl,-z,pack-relative-relocs' \
    LIBZ_SYS_STATIC=1 \
    cargo build --release --locked --target host-tuple \
    && mkdir -p /out/tmp && chmod 1777 /out/tmp \
    && cp target/*/release/ci-router /out/

# No USER: the runner's files belong to another uid, and only root can write to them.
FROM scratch
COPY --from=build /out/ /
ENTRYPOINT ["/ci-router"]
