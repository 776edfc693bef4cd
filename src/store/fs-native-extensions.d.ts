declare module 'fs-native-extensions' {
  /** Takes an exclusive kernel lock on an open file. False when another holds it. */
  export function tryLock(fd: number): boolean;
}
