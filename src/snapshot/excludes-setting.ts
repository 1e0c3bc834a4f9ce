export { gitConfigFiles, isGitConfig, readExcludesSetting } from '../git/config.ts';
