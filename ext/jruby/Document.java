package org.jruby.internal.rbsight;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.CRC32;

/** Writes maps, lists, texts, numbers and columns as docs/file-format.md says. */
final class Document {
    private static final int END = 0, FALSE = 2, TRUE = 3, INTEGER = 4, TEXT = 5, LIST = 6, MAP = 7, COLUMN = 8;
    private static final int FORMAT_VERSION = 1, HEADER_SIZE = 32;

    private final Bytes bytes = new Bytes();

    Document(Map<String, Object> tables) {
        put(tables);
    }

    void save(Path path) throws IOException {
        Files.createDirectories(path.getParent()); // the program may have deleted it
        replace(path);
    }

    /** An existing file stays whole if this fails. A device or pipe is written to, not replaced. */
    void replace(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            write(path);
            return;
        }
        Path temporary = path.resolveSibling(".rbsight-" + ProcessHandle.current().pid() + ".tmp");
        try {
            write(temporary);
            Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private void write(Path path) throws IOException {
        byte[] start = startOfLiterals(bytes.size());
        CRC32 checksum = new CRC32();
        checksum.update(start);
        bytes.addTo(checksum);
        ByteBuffer header = ByteBuffer.allocate(HEADER_SIZE).order(ByteOrder.LITTLE_ENDIAN)
                .put("RBSIGHT\0".getBytes(StandardCharsets.US_ASCII)).putInt(FORMAT_VERSION)
                .putInt((int) checksum.getValue()).putLong(bytes.size()).putLong(start.length + (long) bytes.size());
        try (OutputStream file = Files.newOutputStream(path)) {
            file.write(header.array());
            file.write(start);
            bytes.writeTo(file);
        }
    }

    /** An LZ4 block may be one run of literals. `rbsight record` compresses the profile as it saves it. */
    private static byte[] startOfLiterals(int count) {
        int rest = count - 15; // no document is shorter
        byte[] start = new byte[2 + rest / 255];
        Arrays.fill(start, (byte) 255);
        start[0] = (byte) 0xf0;
        start[start.length - 1] = (byte) (rest % 255);
        return start;
    }

    private void put(Object value) {
        if (value instanceof Boolean) {
            bytes.write((Boolean) value ? TRUE : FALSE);
        } else if (value instanceof Number) {
            bytes.write(INTEGER);
            bytes.signed(((Number) value).longValue());
        } else if (value instanceof String) {
            byte[] text = ((String) value).getBytes(StandardCharsets.UTF_8);
            bytes.write(TEXT);
            bytes.unsigned(text.length);
            bytes.writeBytes(text);
        } else if (value instanceof Column) {
            bytes.write(COLUMN);
            bytes.unsigned(((Column) value).size);
            bytes.writeBytes(((Column) value).values.toByteArray());
        } else if (value instanceof Map) {
            bytes.write(MAP);
            ((Map<?, ?>) value).forEach((name, field) -> {
                put(name);
                put(field);
            });
            bytes.write(END);
        } else {
            bytes.write(LIST);
            ((Iterable<?>) value).forEach(this::put);
            bytes.write(END);
        }
    }

    /** Encoded as it is filled, which takes a quarter of the memory. */
    static final class Column {
        private final Bytes values = new Bytes();
        private int size;

        void add(long value) {
            values.signed(value);
            size++;
        }

        int size() {
            return size;
        }
    }

    private static final class Bytes extends ByteArrayOutputStream {
        void signed(long value) {
            unsigned(value << 1 ^ value >> 63);
        }

        void unsigned(long value) {
            long rest = value;
            for (; (rest & ~0x7fL) != 0; rest >>>= 7) write((int) rest | 0x80);
            write((int) rest);
        }

        void addTo(CRC32 checksum) {
            checksum.update(buf, 0, count);
        }
    }
}
