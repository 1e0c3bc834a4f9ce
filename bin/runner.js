import '../dist/compile-cache.js';

await import('../dist/runner.js');
