import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import { defineConfig } from 'vite';

const ENCODERS = {
  // Browsers accept Brotli only over TLS and from localhost.
  gz: (bytes) => promisify(gzip)(bytes, { level: 9 }),
  br: (bytes) =>
    promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
};

const precompress = {
  name: 'precompress',
  async writeBundle({ dir }) {
    const files = readdirSync(dir, { recursive: true })
      .filter((name) => /\.(js|css|html|svg|wasm)$/.test(name))
      .map((name) => join(dir, name));
    await Promise.all(
      files.flatMap((file) =>
        Object.entries(ENCODERS).map(async ([suffix, encode]) =>
          writeFileSync(`${file}.${suffix}`, await encode(readFileSync(file))),
        ),
      ),
    );
  },
};

export default defineConfig({
  logLevel: 'warn',
  plugins: [precompress],
  resolve: { tsconfigPaths: true },
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/web-ui/public',
    emptyOutDir: true,
    // The default, `assets`, is the path of a page.
    assetsDir: 'static',
    // The content security policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    // Libraries mark their files "use client", which means something only to a server renderer.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: 'static/licenses.txt' },
  },
  server: {
    host: '127.0.0.1',
    proxy: {
      '^/(api|oauth2|login/oauth2)/': {
        target: `http://127.0.0.1:${process.env.HTTP_BIND_PORT ?? 8080}`,
        ws: true,
      },
    },
  },
});
