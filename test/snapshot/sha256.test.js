import { testRepositoryFormat } from '../support/repository-format.js';

testRepositoryFormat(['--object-format=sha256']);
