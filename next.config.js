/** @type {import("next").NextConfig} */
export default {
  turbopack: { root: import.meta.dirname },
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  allowedDevOrigins: ["127.0.0.1"],
  // A catch-all route would put ".." in a file's name, and krew refuses an archive with that.
  rewrites: () => ({ fallback: [{ source: "/api/:path*", destination: "/api/unknown" }] }),
  // `npm run check` does this; a build for an install need not.
  typescript: { ignoreBuildErrors: true },
  // An install builds once, so a cache would only cost it time.
  experimental: { turbopackFileSystemCacheForBuild: process.env.npm_lifecycle_event !== "prepare" },
};
