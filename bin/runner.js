require('./load.js')('runner');
