"""The everyday words of English and of the languages most often mistaken for it.

They are spelt as the normaliser leaves them: in lower case, without accents.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words("""
    the and of to in is it you that was for are with this have be not but they at we he she his her
    him them their there what which who when where why how from or an my your our its been were has
    had does did do will would could should can if then than so just very really about out up all
    some any more much too also only because into these those here get got know think like want said
    says say means called good great bad love loved thanks thank please yes yeah i i'm i've i'll i'd
    it's that's you're 's okay well right now going ur he's she's there's what's let's we'll we're
    we've they're you've you'll a no me on yo u dat wat lol lmao omg wtf smh tbh idk ngl bro bruh
    dude
""")

# Common in English, and spelt alike in several other languages.
INTERNATIONAL = _words("""
    problem super film hotel service personal personnel restaurant normal terrible horrible
    excellent fatal total ideal error top app email emails internet video online product moment
    possible impossible important original simple question menu pizza taxi test ok message client
    table experience attention situation idea natural general special popular regular social local
    final bus bar name computer
""")

# The small words inside names of people and places.
PARTICLES = _words("""
    de del della di da du des la las le los el al der den von van do san bin ben ten e y o
""")

# Listed below, but also met in English: as homographs, slang, names, dishes or set phrases.
SHARED = _words("""
    ab absolut ada ai ale alla am ama anh ans as ate au aux az bald ban beau bella belle bent bi
    bien bile bite bo bon bu c ca cam casa chan chat chi chose ci cinco cinq co col com come comment
    con content cos d dal dan danke deja dem dice die dio dir dire dix dong door dos dove due dura
    ed ella em en era et eu even fa fare fast favor fur gab gar genial gi gia go gracias grand
    grande grazie gun gut ha hai halt han hang hat haus hay heel hem hep ho hoe hola hon ins j ja
    jest kan ki kia kim klein l lam lama lang lange lent les lo long m ma mag maison mal male mam
    man mas meme met mi mia minh mist mon mu n na nada nay ne ni non nu nun om ona once op os over
    pan par para pas paso passe pendant per petite plus po pour prima prix pronto qu qual que ra rat
    rico s sa sale sans se sen sens sera si sin size solo son sous soy sta ta tag tak tan tao te thi
    ti tien toll ton tort tot tout tut ty uber uma un vale var ve ver ves vi vino voter vu w war
    ware warm warren ya yang z
""")

# A few entries are what spelling repair makes of a word: "bitte" arrives as "bite".
LANGUAGES = {
    "Spanish": _words("""
        de la que el en y a los se del las un por con no una su para es al lo como mas o pero sus le
        ha me si sin sobre este ya entre cuando todo esta ser son dos tambien fue habia era muy
        hasta desde mi porque han yo hay vez puede todos asi nos ni tiene uno donde bien tiempo
        mismo ese ahora cada vida otro despues te otros aunque esa eso hace otra tan siempre dia
        tanto ella tres menos antes esto estoy estas estan estamos estaba estuvo soy eres somos he
        tengo tienes tenemos quiero quieres puedo puedes podemos voy vamos va hacer hecho creo nada
        nadie nunca algo alguien mucho mucha muchas muchos poco demasiado bastante aqui hoy ayer
        manana noche tarde semana usted ustedes tu mis tus les nuestro nuestra quien cual cuanto
        gracias hola favor bueno buena buenos buenas buen malo mala mal mejor peor gusta gusto
        encanta encanto odio siento necesito funciona llego comida pelicula servicio precio producto
        pedido dinero trabajo gente cosa casa verdad todavia parece sido dijo fueron unos problema
        excelente solo nuevo pena pronto veces sigo sigue sirve entiendo recomiendo quisiera quiere
        pueden podria tienen tenia hizo hago dice digo sabe sabes vale dura esos esas estos toda
        todas unas hora horas dias anos luego entonces alli cuenta ayuda ayudar saber decir ver
        estar haber tener ir paso pasa queda nueva gran bonito feliz caro barato lento rico fria
        frio sucio asco pesimo genial perfecto increible mio conmigo ti os ellos nosotros ningun
        ninguna tampoco jamas casi pues claro tal sera fui hemos has van ves da habitacion lugar
        sitio llamar volver nuestros igual falta faltan debe deberia llevo lleva llega viene vino
        salio quedo dio dejo deja pido pedi compre comprar pagar hablar esperar esperando espero
        pienso gustaria gustan huele escuchan oye hacen estaban tuve tuvo pude pudo cuatro cinco
        diez primera ultimo siguiente durante mientras apenas realmente totalmente perdon disculpe
        verguenza lastima contento cansado harto aburrido facil dificil rapido calidad cliente
        atencion telefono correo equipo pantalla coche cerca lejos seguro
    """),
    "French": _words("""
        de la le et les des en un du une que est pour qui dans a par plus pas au sur ne se ce il
        sont avec ils elle elles on nous vous je tu me te moi toi lui leur y ou mais comme tout tous
        toute toutes son sa ses mon ma mes ton ta votre vos notre nos cette cet ces cela ca aux ete
        etre etait suis es sommes etes ai as avons avez ont avait avoir fait faire faut peut peux
        pouvez veux vais va sera sais pense aime deteste tres trop bien mal bon bonne mauvais
        mauvaise beaucoup peu assez aussi encore toujours jamais rien personne vraiment meme si non
        oui merci bonjour quoi quel quelle pourquoi comment quand parce depuis apres avant chez sans
        ici hier demain soir jour fois temps deux monde nul mieux pire beau belle cher decu plait
        marche fonctionne probleme produit prix commande repas chambre quelque c'est c'etait j'ai
        n'est n'ai n'a n'y qu'il qu'on s'il d'un d'une m'a j'aime j'adore aujourd'hui l d j n c s m
        qu recommande donc alors voila desole ait aurait serait seront etaient avais etais leurs
        celui ceux vers sous entre pendant deja souvent tard vite moins tellement plutot surtout
        maintenant ensuite puis dit dire voir savoir vu eu pris mis veut vont allez allons dois doit
        crois trouve voudrais besoin envie peur raison tort heure heures semaine mois ans nuit gens
        argent travail aucun aucune autre chaque tant petit petite grand grande nouveau meilleur
        genial parfait content heureux froid sale lent accueil livraison colis nourriture j'en
        qu'elle qu'est l'air l'ai m'en t'aime l'a s'est voter passe quels ceci celle voici parfois
        bientot longtemps presque pourtant cependant quelqu'un plusieurs trois quatre cinq dix
        dernier prochain sait savez peuvent pouvons voulez devez faites fais viens vient venu prend
        prendre parler attendre acheter achete recu manque laisse reste semble sens arret fuir
        eviter dommage honte marre ravi decue decevant agreable sympa delicieux rapide facile
        difficile qualite equipe ecran maison voiture matin serveur j'aurais j'avais j'espere
        n'etait n'ont m'est l'on d'etre d'accord chose j'y suivant
    """),
    "German": _words("""
        der die und in den von zu das mit sich des auf fur ist i'm dem nicht ein eine als auch es an
        werden aus hat dass sie nach wird bei einer am sind noch wie einem uber einen so zum war
        haben nur oder aber vor zur bis mehr durch man sein wurde ich du wir ihr mich mir dich dir
        uns euch ihn ihm ihnen ihre mein meine meinen meiner dein deine unser unsere kein keine
        keinen bin bist habe hab hast hatte waren kann kannst konnen konnte muss mussen will mochte
        soll sollte gibt geht macht machen gemacht kommt kam weiß finde mag liebe hasse gefallt
        gefallen was wer wo wann warum wenn weil denn doch schon sehr ganz gar viel viele vielen
        zwei immer nie wieder nichts alles alle etwas hier da dort jetzt heute gestern morgen dann
        mal ja nein bitte danke dank gut gute guten guter schlecht besser toll leider wirklich
        einfach echt ziemlich diese dieser dieses diesen ohne gegen seit essen zeit tag leid teuer
        kaputt lecker zufrieden enttauscht funktioniert empfehlen also prima fast warm lang ab beim
        vom ins unter zwischen ob damit deshalb trotzdem sondern sonst nun eben eigentlich
        vielleicht uberhaupt bisschen wenig kaum oft bald gleich sofort lange ewig gern gerne eines
        seine seinen ihren ihrem unserer unseren meinem jeder jeden niemand jemand andere welche
        seid wirst werde wurden ware gewesen habt hatten darf brauche glaube denke verstehe sagen
        gesagt sehen gehen kommen bekommen bleibt liegt steht tut lasst halt recht stimmt klappt neu
        neue groß klein schnell langsam kalt nett freundlich schlimm furchtbar schrecklich schade
        genau richtig falsch zimmer lieferung preis geld arbeit leute woche stunde abend bad bite
        warren dafur dazu daran darauf davon dabei wegen wahrend bereits endlich bisher manchmal
        nachste letzte erste drei vier funf zehn konnten wollte wollen mussten sollten weiss wissen
        gefunden gekauft bestellt warten wartet fehlt dauert lauft ging gab sagt sieht klingt
        schmeckt freut standig dauernd vollig absolut wunderbar langweilig mist katastrophe qualitat
        rechnung kellner kunde frage antwort jahr jahre tage wochen minuten uhr haus
    """),
    "Portuguese": _words("""
        de a o que e do da em para com nao uma os no se na por mais as dos como mas foi ao ele das
        tem seu sua ou ser quando muito muita ha nos ja esta eu tambem so pelo pela ate isso isto
        ela era depois sem mesmo quem me esse essa este eles estao voce voces tinha meu minha nem
        estou estava sou sao tenho quero posso pode vou vai vamos fazer acho gostei gosto adorei
        obrigado obrigada bom boa bem ruim otimo otima pessimo melhor pior nada nunca tudo sempre
        aqui hoje ontem amanha agora ainda onde porque favor chegou comida filme produto tao pra
        atendimento dia demais coisa funciona recomendo problema aos num numa estamos foram fui
        temos tive veio ficou fica faz deu sei ver ter pouco pouca ninguem alguem todos nossa nosso
        meus quarto entrega preco entao assim vez dois qual quanto
    """),
    "Italian": _words("""
        di e il la che a in un per non una i le si con da del della dei delle al alla nel nella sul
        lo gli ma come piu anche se o ci mi ti ne io tu lui lei noi voi loro mio mia suo sua questo
        questa quello sono sei siamo era stato stata ho hai ha abbiamo hanno essere fare fatto puo
        posso voglio vorrei va molto troppo poco tutto tutti niente nulla mai sempre ancora gia qui
        oggi ieri domani ora quando dove perche cosa chi cosi davvero proprio bene male buono buona
        bello bella brutto ottimo pessimo grazie piace piaciuto cibo servizio prodotto funziona
        favore consiglio c'e l problema no me alle ai agli degli dal dalla sulla col ed uno quella
        questi miei nostro vostro erano avevo fa so sto sta stai devo deve detto nessuno qualcosa
        tanto tutta due volta poi dopo prima senza solo pero mentre quanto subito stanza cameriere
        prezzo sicuro ragione sicuramente purtroppo adesso allora quindi
    """),
    "Dutch": _words("""
        de het een en van ik te dat die in is niet je jij hij zij ze we wij op aan met als voor had
        maar om hem dan zou of wat mijn me mij dit deze zo door over zich bij ook tot uit daar naar
        heb hebt heeft hebben hoe nog geen zijn was ben bent waren wordt werd kan kunt kunnen moet
        wil zal gaat u uw ons onze jullie heel erg zeer veel meer al alles niets nooit altijd weer
        hier nu waar waarom omdat echt goed slecht leuk mooi lekker bedankt dank graag vandaag
        morgen vind werkt eten wel even helemaal jammer mee toch dus want zeker snel weinig niks
        niemand iets iemand terug komen komt gaan doen doet maken weet denk zie staat blijft hun
        haar geweest zonder tegen na alleen steeds helaas fijn prima kamer dag tijd koud duur werden
        worden
    """),
    "Polish": _words("""
        i w z na nie sie to do ze a o jak ale po co tak za od jest sa jestem był była było byc
        bedzie mam ma mnie mi ja ty on ona my ten ta te tego tej tym czy dla przez przy bez juz
        jeszcze tylko bardzo zbyt nic nigdy zawsze wszystko tu tutaj teraz dzis dzisiaj jutro gdzie
        kiedy dlaczego bo moj moja moje moge moze chce wiem prosze dziekuje dobry dobra dobre dobrze
        zle polecam naprawde działa jedzenie pan pani lubie podoba wiecej u we go mu ci cie nas was
        sobie jestes jestesmy były nikt cos ktos kto ktory ktora jaki jaka taki takie pewno chyba
        tez znowu dzien czas szybko duzo mało trzeba mozna niestety brak no masz mamy macie maja
        bede bardziej
    """),
    "Turkish": _words("""
        bir ve bu su o da de mi mı mu ne icin ile ama cok daha en gibi kadar her hic ben sen biz siz
        bana beni benim sana size bunu var yok degil evet hayır iyi kotu guzel harika berbat neden
        nasıl nerede zaman simdi bugun yarın sonra once artık hala asla gercekten biraz sey tekrar
        lutfen tesekkur tesekkurler ederim oldu olarak geldi yemek urun tavsiye ki ya ancak veya hem
        bile hep hemen yine kesinlikle kimse hicbir hangi niye kim onu ona bize bizim sizin burada
        boyle fazla az cabuk soguk lazım gerek olur olmaz etmek ettim geldim kaldı gun iki
    """),
    "Indonesian": _words("""
        yang dan di ini itu dengan untuk tidak dari dalam akan pada juga saya ke karena bisa ada
        mereka lebih sudah belum atau kami kita aku kamu anda dia apa siapa kenapa bagaimana mana
        sangat sekali banget terlalu bagus baik buruk jelek enak suka kecewa terima kasih tolong mau
        ingin harus bukan tapi tetapi masih lagi saja hari besok sekarang semua banyak adalah nggak
        gak pernah barang makanan lama sama sampai cepat lambat habis pasti sedang telah oleh
        sebagai seperti kalau jika jadi hanya cukup kurang agak selalu boleh dapat punya tahu orang
        sini berapa kapan mohon maaf udah aja sih dong mahal murah puas senang datang pukul bulan
        tahun minggu tak benar
    """),
    "Vietnamese": _words("""
        toi ban anh chi em chung ho la va cua co khong đuoc đa đang se rat qua lam nay đo nhung cac
        mot nhieu cho voi trong o tai khi thi ma nhu gi nao sao đau đi đen ve muon can biet thich
        tot te ngon đep cam on xin loi vui long hom nguoi mon an phim hang dich vu san pham that roi
        chua bao gio nua cung hay hai vong minh nha ra con nhan vien nhanh cham het lai chac chan
        phong ai nen vi neu đe đay kia van đeu moi luon hon nhat thay lieu phai thoi nhe tien gia
        giao chat luong do so no to nhau tren duoi sau truoc bi
    """),
}
