package org.jruby.internal.rbsight;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import org.jcodings.specific.ASCIIEncoding;
import org.jcodings.specific.USASCIIEncoding;
import org.jruby.MetaClass;
import org.jruby.Ruby;
import org.jruby.RubyModule;
import org.jruby.runtime.Constants;
import org.jruby.runtime.builtin.IRubyObject;
import org.jruby.util.ByteList;

/** Names as they are on CRuby, made without calling any method of the program. */
final class Names {
    static final String ANONYMOUS = "(anonymous";

    private Names() {
    }

    /** What comes before a method's own name: "Foo#", "Foo." or "#<Foo>.". */
    static String prefix(RubyModule owner) {
        return owner instanceof MetaClass ? ofObject(((MetaClass) owner).getAttached()) + "." : ofModule(owner) + "#";
    }

    private static String ofObject(IRubyObject object) {
        if (object instanceof RubyModule) return ofModule((RubyModule) object);
        if (object == object.getRuntime().getTopSelf()) return "main";

        return "#<" + ofModule(object.getMetaClass().getRealClass()) + ">";
    }

    private static String ofModule(RubyModule module) {
        if (module instanceof MetaClass) return "#<Class:" + ofObject(((MetaClass) module).getAttached()) + ">";
        if (module.isRefinement()) return ofRefinement(module);
        if (module.getBaseName() == null) return ANONYMOUS + (module.isClass() ? " class)" : " module)");

        Ruby runtime = module.getRuntime();
        StringBuilder name = new StringBuilder(ofId(runtime, module.getBaseName()));
        RubyModule inner = module;
        for (RubyModule outer = inner.getParent(); outer != null && outer != inner && outer != runtime.getObject();
                inner = outer, outer = outer.getParent()) {
            if (outer.getBaseName() == null) return ANONYMOUS + ")::" + name;
            name.insert(0, ofId(runtime, outer.getBaseName()) + "::");
        }
        return name.toString();
    }

    /** As JRuby spells it: java.util.Map$Entry is Java::JavaUtil::Map::Entry. */
    static String ofJavaClass(Class<?> type) {
        StringBuilder name = new StringBuilder("Java::");
        String inPackage = type.getPackageName();
        for (String part : (inPackage.isEmpty() ? "default" : inPackage).split("\\.")) {
            name.append(Character.toUpperCase(part.charAt(0))).append(part, 1, part.length());
        }
        return name + "::" + type.getName().substring(type.getName().lastIndexOf('.') + 1).replace("$", "::");
    }

    private static String ofRefinement(RubyModule refinement) {
        try {
            Object holder = Constants.VERSION.startsWith("9.") ? refinement
                    : Hook.field(RubyModule.class, "refinementStore").get(refinement);
            Class<?> type = holder == refinement ? RubyModule.class : holder.getClass();
            return "#<refinement:" + ofModule((RubyModule) Hook.field(type, "refinedClass").get(holder)) + "@"
                    + ofModule((RubyModule) Hook.field(type, "definedAt").get(holder)) + ">";
        } catch (IllegalAccessException | IllegalStateException e) {
            return "#<refinement>";
        }
    }

    /** JRuby keeps a name as its bytes, one to a character; the symbol knows their encoding. */
    static String ofId(Ruby runtime, String id) {
        if (id.chars().allMatch(c -> c < 0x80) || id.chars().anyMatch(c -> c > 0xff)) return id;

        return decode(runtime.newSymbol(id).getBytes());
    }

    /** A byte that is no character becomes \xFF. */
    static String decode(ByteList text) {
        CharsetDecoder decoder = charsetOf(text).newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(text.bytes());
        CharBuffer characters = CharBuffer.allocate(4 * bytes.remaining());
        while (decoder.decode(bytes, characters, true).isError()) {
            characters.put(String.format("\\x%02X", bytes.get()));
        }
        return characters.flip().toString();
    }

    private static Charset charsetOf(ByteList text) {
        if (text.getEncoding() == ASCIIEncoding.INSTANCE || text.getEncoding() == USASCIIEncoding.INSTANCE) {
            return StandardCharsets.UTF_8;
        }
        try {
            Charset charset = text.getEncoding().getCharset();
            return charset == null ? StandardCharsets.UTF_8 : charset;
        } catch (IllegalArgumentException e) {
            return StandardCharsets.UTF_8;
        }
    }
}
