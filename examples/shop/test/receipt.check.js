import assert from 'node:assert/strict';
import { receipt } from '../src/receipt.js';

assert.equal(receipt(20), 'Total: 29.00');
