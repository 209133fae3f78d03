// The system calls that reach past namespaces, as a classic BPF program. See seccomp(2).

interface Architecture {
  audit: number;
  socket: number;
  socketpair: number;
  ioctl: number;
  /** add_key, request_key and keyctl: the user's keyrings are shared with the host. */
  keys: number[];
}

const ARCHITECTURES: Record<string, Architecture> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, ioctl: 16, keys: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, ioctl: 29, keys: [217, 218, 219] },
};

/** A ring makes sockets without the call. */
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
const [AF_INET, AF_INET6, AF_NETLINK] = [2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf];
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

/** Offsets in `seccomp_data`. Of an argument only the low half is read, as the kernel does for these. */
const [CALL, ARCHITECTURE, FIRST, SECOND] = [0, 4, 16, 24];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const EPERM: Instruction = [0x06, 0, 0, 0x00050001];
const KILL: Instruction = [0x06, 0, 0, 0x80000000];
const ifEqual = (value: number, then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const ifAny = (values: number[], then: Instruction): Instruction[] => values.flatMap((value) => ifEqual(value, [then]));

/** Undefined on a processor whose numbers are not listed. */
export function seccompFilter(): Buffer | undefined {
  const numbers = ARCHITECTURES[process.arch];
  if (!numbers) return undefined;
  const native: Instruction[] = [
    load(CALL),
    [0x35, 0, 1, FIRST_X32_CALL],
    EPERM,
    ...ifAny([...numbers.keys, IO_URING_SETUP], EPERM),
    // A Unix socket reaches any server whose file is in sight, even on a read-only mount.
    ...ifEqual(numbers.socket, [load(FIRST), ...ifAny([AF_INET, AF_INET6, AF_NETLINK], ALLOW), EPERM]),
    // So does one end of a datagram pair.
    ...ifEqual(numbers.socketpair, [
      load(SECOND),
      mask(SOCK_TYPE_MASK),
      ...ifAny([SOCK_STREAM, SOCK_SEQPACKET], ALLOW),
      EPERM,
    ]),
    ...ifEqual(numbers.ioctl, [load(SECOND), ...ifAny([TIOCSTI, TIOCLINUX], EPERM), ALLOW]),
    ALLOW,
  ];
  const program = [load(ARCHITECTURE), ...ifEqual(numbers.audit, native), KILL];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([ifTrue, ifFalse], 8 * index + 2);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
