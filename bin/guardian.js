import '../dist/compile-cache.js';

await import('../dist/guardian.js');
