ARG BUILDER=docker.io/library/rust:1.95-bookworm
ARG RUNTIME=gcr.io/distroless/cc-debian12:nonroot

FROM ${BUILDER} AS build
WORKDIR /src
COPY . .
# The caches keep the dependencies downloaded and compiled from one build to the next.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    cargo build --release --locked --bin tf2cfn && cp target/release/tf2cfn /tf2cfn

# The service writes no file, so run this with a read-only root: `docker run --read-only`.
FROM ${RUNTIME}
LABEL org.opencontainers.image.title="tf2cfn" \
      org.opencontainers.image.description="Turns a Terraform or OpenTofu plan into an AWS CloudFormation template" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /tf2cfn /usr/local/bin/tf2cfn
COPY LICENSE /usr/share/doc/tf2cfn/LICENSE
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV TF2CFN_LISTEN=0.0.0.0:8080 \
    TF2CFN_LOG_FORMAT=json
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=5s CMD ["/usr/local/bin/tf2cfn", "health-check"]
ENTRYPOINT ["/usr/local/bin/tf2cfn"]
CMD ["serve"]
