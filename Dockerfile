# See docs/teams.md.
FROM docker.io/library/node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --include=dev --no-audit --no-fund
COPY . .
RUN npm run prepare && npm prune --omit=dev --ignore-scripts --no-audit --no-fund
# The native ONNX runtime comes with builds for four other systems.
RUN find node_modules -type d -path '*/onnxruntime-node/bin/*/*/*' ! -path "*/linux/$(node -p process.arch)" \
  -prune -exec rm -r {} +

FROM docker.io/library/node:22-slim
WORKDIR /app
COPY --from=build /app/package.json package.json
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY --from=build /app/src/assets/files src/assets/files
COPY --from=build /app/src/bundle/text src/bundle/text
RUN ln -s /app/bin/webhound.js /usr/local/bin/webhound && install -d -o node -g node -m 700 /data

ENV WEBHOUND_HOME=/data WEBHOUND_CACHE=/data/cache WEBHOUND_LISTEN=0.0.0.0
USER node
VOLUME /data
EXPOSE 4680
HEALTHCHECK --start-period=60s --interval=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WEBHOUND_PORT || 4680}/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["webhound"]
CMD ["serve"]
