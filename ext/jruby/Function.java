package org.jruby.internal.rbsight;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import org.jruby.RubyModule;

/** A method as the profile knows it. It holds text, and keeps none of the program's objects alive. */
final class Function {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    static final Function MAIN = pseudo("(main)");
    static final Function THREAD = pseudo("(thread)");
    static final Function FIBER = pseudo("(fiber)");
    static final Function TRUNCATED = pseudo("(truncated)");

    final int serial = SERIALS.getAndIncrement();
    final String kind;
    final String file;
    final int line;
    final boolean switchesFibers;

    private final String prefix;
    private final String method;
    private final WeakReference<RubyModule> unnamedOwner;

    /** `prefix` is such as "Foo#". An owner that has no name yet is asked again at the end. */
    Function(String prefix, String method, String kind, String file, int line, boolean switchesFibers,
            RubyModule unnamedOwner) {
        this.prefix = prefix;
        this.method = method;
        this.kind = kind;
        this.file = file;
        this.line = line;
        this.switchesFibers = switchesFibers;
        this.unnamedOwner = unnamedOwner == null ? null : new WeakReference<>(unnamedOwner);
    }

    static Function pseudo(String name) {
        return new Function("", name, "vm", null, 0, false, null);
    }

    String name() {
        RubyModule owner = unnamedOwner == null ? null : unnamedOwner.get();
        return (owner == null ? prefix : Names.prefix(owner)) + method;
    }
}
