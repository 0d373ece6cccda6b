package org.jruby.internal.rbsight;

import java.io.File;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jruby.Ruby;
import org.jruby.RubyModule;
import org.jruby.ext.fiber.ThreadFiber;
import org.jruby.internal.runtime.methods.AttrReaderMethod;
import org.jruby.internal.runtime.methods.AttrWriterMethod;
import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.internal.runtime.methods.NativeCallMethod;
import org.jruby.java.invokers.ConstructorInvoker;
import org.jruby.java.invokers.RubyToJavaInvoker;
import org.jruby.javasupport.proxy.ReifiedJavaProxy;
import org.jruby.runtime.PositionAware;

/** Gives each method its Function. */
final class Functions {
    private static final int LIMIT = 200_000;
    private static final String JRUBYS_OWN = "uri:classloader:/jruby/";

    final LongAdder pastLimit = new LongAdder();

    private final Ruby runtime;
    private final String firstFolder;
    private final Map<List<Object>, Function> known = new HashMap<>();

    Functions(Ruby runtime) {
        this.runtime = runtime;
        firstFolder = runtime.getCurrentDirectory();
    }

    /** Whether it is written in Java. Such methods stand where CRuby has its C methods. */
    static boolean isCore(DynamicMethod method) {
        return !(method instanceof PositionAware) || method instanceof AttrReaderMethod
                || method instanceof AttrWriterMethod;
    }

    static boolean switchesFibers(DynamicMethod method) {
        DynamicMethod.NativeCall call =
                method instanceof NativeCallMethod ? ((NativeCallMethod) method).getNativeCall() : null;
        return call != null && call.getNativeTarget().getNestHost() == ThreadFiber.class
                && List.of("resume", "transfer", "yield", "raise", "kill").contains(method.getName());
    }

    static RubyModule ownerOf(DynamicMethod method) {
        return method.getDefinedClass().getOrigin();
    }

    /** `id` is the name by which the method was looked up. */
    synchronized Function of(String id, DynamicMethod method) {
        try {
            return named(id, method);
        } catch (RuntimeException e) {
            // An extension may define methods in ways of its own, and the program must not hear of our trouble.
            return intern(List.of(id), () -> new Function("(unknown)#", id, "c", null, 0, false, null));
        }
    }

    private Function named(String id, DynamicMethod method) {
        RubyModule owner = ownerOf(method);
        boolean core = isCore(method);
        // A core method may have several names, as `map` and `collect`, and each is a method of its own on CRuby.
        String name = method instanceof ConstructorInvoker ? "initialize"
                : method instanceof RubyToJavaInvoker ? method.getName()
                : Names.ofId(runtime, core ? id : method.getName());
        String prefix = Names.prefix(owner);
        String file = core ? null : ((PositionAware) method).getFile();
        int line = core ? 0 : ((PositionAware) method).getLine() + 1;
        boolean unnamed = prefix.contains(Names.ANONYMOUS);

        List<Object> key = Arrays.asList(prefix, name, file, line, unnamed ? owner.id : 0);
        if (unnamed && known.size() >= LIMIT / 2 && !known.containsKey(key)) {
            // So many classes without a name must not crowd out the others. They forgo getting one later.
            key = Arrays.asList(prefix, name, file, line, 0);
            unnamed = false;
        }
        RubyModule watched = unnamed ? owner : null;
        return intern(key, () -> new Function(prefix, name, core ? "c" : "ruby", file == null ? null : path(file),
                line, switchesFibers(method), watched));
    }

    /** An instance method of Java, by the class whose code runs for this receiver. */
    synchronized Function ofJava(Class<?> receiver, DynamicMethod method) {
        String name = method.getName();
        return intern(List.of(receiver.getName(), name), () -> {
            Class<?> owner = implementer(receiver, name);
            String prefix = owner == null ? Names.prefix(ownerOf(method)) : Names.ofJavaClass(owner) + "#";
            return new Function(prefix, name, "c", null, 0, false, null);
        });
    }

    /** Null for a lambda, or a default method of an interface. */
    private static Class<?> implementer(Class<?> receiver, String name) {
        try {
            for (Class<?> each = receiver; each != null; each = each.getSuperclass()) {
                if (each.isSynthetic() || ReifiedJavaProxy.class.isAssignableFrom(each)) continue;
                if (Arrays.stream(each.getDeclaredMethods()).anyMatch(m -> m.getName().equals(name))) return each;
            }
            return null;
        } catch (LinkageError e) {
            return null; // one of its methods names a class that is not installed
        }
    }

    private Function intern(List<Object> key, Supplier<Function> make) {
        Function function = known.get(key);
        if (function != null) return function;
        if (known.size() >= LIMIT) {
            pastLimit.increment();
            return Function.TRUNCATED;
        }
        function = make.get();
        known.put(key, function);
        return function;
    }

    private String path(String file) {
        if (file.startsWith(JRUBYS_OWN)) return "<internal:" + file.substring(JRUBYS_OWN.length()) + ">";
        if (new File(file).isAbsolute()) return file;

        for (String folder : List.of(firstFolder, runtime.getCurrentDirectory())) {
            File found = new File(folder, file.startsWith("./") ? file.substring(2) : file);
            if (found.isFile()) return found.getPath();
        }
        return file;
    }
}
