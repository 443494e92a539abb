ARG BASE=node:22-slim

FROM ${BASE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . ./
RUN npm run build && rm -rf .next/cache

# Root owns the program, and Sluice writes only to /data: the root file system can be read-only.
FROM ${BASE}
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package.json /app/next.config.js /app/LICENSE ./
COPY --from=build /app/bin bin
COPY --from=build /app/dist/cli dist/cli
COPY --from=build /app/.next .next
RUN install -d -o 1000 -g 1000 -m 700 /data
ENV SLUICE_DATA_DIR=/data/sluice
# By number, since a kubelet cannot tell whether a name is root.
USER 1000:1000
EXPOSE 3000
ENTRYPOINT ["node", "/app/bin/sluice.js"]
CMD ["serve"]
